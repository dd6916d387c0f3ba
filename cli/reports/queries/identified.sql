SELECT
    taxon, rank, count(*) AS clones,
    median(support) AS median_support, median(distance) AS median_distance
FROM identifications
WHERE run = $run
GROUP BY taxon, rank
ORDER BY clones DESC, taxon, rank
