SELECT
    sample, coalesce(predicted, '(no label)') AS predicted, confidence, runner_up, novelty,
    nearest AS nearest_in_library, actual, nullif(replicates, 1) AS averaged
FROM predictions
WHERE run = $run
ORDER BY sample
