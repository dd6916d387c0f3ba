-- One row per run with a held-out accuracy, best first within each dataset and label.
-- Compare only runs that held out the same thing; the best of many is itself optimistic.
WITH overall AS (
    SELECT
        run,
        max(value) FILTER (metric = 'accuracy') AS accuracy,
        max(lower) FILTER (metric = 'accuracy') AS lower,
        max(upper) FILTER (metric = 'accuracy') AS upper,
        max(value) FILTER (metric = 'baseline') AS baseline,
        max(value) FILTER (metric = 'balanced_accuracy') AS balanced_accuracy,
        max(value) FILTER (metric = 'mcc') AS mcc
    FROM metrics
    WHERE class IS NULL
    GROUP BY run
)

SELECT
    run, dataset, label, model, accuracy, lower, upper, baseline, balanced_accuracy, mcc,
    grouped_by, averaged_by, cv, sample_count
FROM evaluations
JOIN overall USING (run)
WHERE accuracy IS NOT NULL
ORDER BY dataset, label, accuracy DESC, run
