SELECT
    replace(metric, '_', ' ') AS metric, value, lower AS "95% from", upper AS "95% to"
FROM metrics
WHERE run = $run AND class IS NULL
ORDER BY metric
