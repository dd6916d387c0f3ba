-- One row per run, actual class and predicted class that occurred among its held-out tests.
SELECT
    run, dataset, actual, predicted,
    count(*) AS tests,
    count(*) / sum(count(*)) OVER (PARTITION BY run, actual) AS share_of_actual
FROM predictions
WHERE kind = 'held-out'
GROUP BY run, dataset, actual, predicted
ORDER BY run, actual, predicted
