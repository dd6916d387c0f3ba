SELECT
    sample, actual,
    string_agg(DISTINCT predicted, ', ' ORDER BY predicted) FILTER (predicted <> actual) AS taken_for,
    count(*) FILTER (predicted <> actual) AS wrong,
    count(*) AS tests
FROM predictions
WHERE run = $run
GROUP BY sample, actual
HAVING wrong > 0
ORDER BY wrong / tests DESC, sample
