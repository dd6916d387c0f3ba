SELECT
    basis, method, truth,
    max(spots) FILTER ("call" = 0) AS "called 0",
    max(spots) FILTER ("call" = 1) AS "called 1",
    max(spots) FILTER ("call" IS NULL) AS "left as N"
FROM call_confusion
WHERE run = $run
GROUP BY basis, method, truth
ORDER BY basis, method, truth
