SELECT
    class, samples, groups,
    accuracy.value AS accuracy, accuracy.lower, accuracy.upper,
    majority.value AS baseline, accuracy.lower > majority.value AS interval_above_baseline,
    mcc.value AS "MCC"
FROM (
    SELECT class, count(*) AS samples, count(DISTINCT group_name) AS groups
    FROM training_samples
    WHERE run = $run
    GROUP BY class
)
LEFT JOIN (FROM metrics WHERE run = $run AND metric = 'accuracy') AS accuracy USING (class)
LEFT JOIN (FROM metrics WHERE run = $run AND metric = 'mcc') AS mcc USING (class)
CROSS JOIN (SELECT value FROM metrics WHERE run = $run AND metric = 'baseline') AS majority
ORDER BY try_cast(class AS DOUBLE), class
