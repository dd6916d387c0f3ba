SELECT
    probe, count(*) FILTER (truth = 1) AS positives, count(*) FILTER (truth = 0) AS negatives,
    count(*) - count(truth) AS unknown
FROM controls
WHERE run = $run
GROUP BY probe
ORDER BY probe
