SELECT label, count(*) AS regions, count(*) FILTER (kept) AS kept
FROM training_regions
WHERE run = $run
GROUP BY label
ORDER BY label
