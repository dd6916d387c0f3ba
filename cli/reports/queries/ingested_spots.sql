SELECT sample, marker, format, channels, spots, flagged_share, saturated_share
FROM arrays
WHERE run = $run
ORDER BY sample, marker
