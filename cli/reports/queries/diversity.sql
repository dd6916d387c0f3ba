SELECT sample, marker, richness, shannon, simpson, inverse_simpson, evenness
FROM diversity
WHERE run = $run
ORDER BY sample, marker
