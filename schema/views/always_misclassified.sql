-- One row per sample and label that every held-out test, in every run, got wrong.
-- These are the first samples to check for a mislabelled tube.
WITH outcomes AS (
    SELECT
        predictions.dataset, label, sample, actual, predicted, run,
        count(*) OVER (
            PARTITION BY predictions.dataset, label, sample, actual, predicted
        ) AS times
    FROM predictions
    JOIN evaluations USING (run)
    WHERE kind = 'held-out'
)

SELECT
    dataset, label, sample, actual,
    first(predicted ORDER BY times DESC, predicted) AS usually_predicted,
    count(*) AS tests,
    count(DISTINCT run) AS run_count
FROM outcomes
GROUP BY dataset, label, sample, actual
HAVING bool_and(predicted <> actual)
ORDER BY tests DESC, dataset, label, sample
