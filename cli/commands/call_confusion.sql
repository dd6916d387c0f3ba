-- One row per method and basis: its confusion matrix, laid flat.
SELECT
    basis,
    method,
    max(spots) FILTER (truth = 0 AND "call" = 0) AS "0 as 0",
    max(spots) FILTER (truth = 0 AND "call" = 1) AS "0 as 1",
    max(spots) FILTER (truth = 0 AND "call" IS NULL) AS "0 as N",
    max(spots) FILTER (truth = 1 AND "call" = 0) AS "1 as 0",
    max(spots) FILTER (truth = 1 AND "call" = 1) AS "1 as 1",
    max(spots) FILTER (truth = 1 AND "call" IS NULL) AS "1 as N"
FROM call_confusion
GROUP BY basis, method
ORDER BY basis, method
