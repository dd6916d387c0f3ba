SELECT
    coalesce(predicted, '(no label)') AS predicted,
    count(*) AS samples, min(confidence) AS least_confidence
FROM predictions
WHERE run = $run
GROUP BY predicted
ORDER BY samples DESC, predicted
