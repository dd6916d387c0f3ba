SELECT
    sample, marker, count(size) AS peaks,
    min(size) AS "shortest (bases)", max(size) AS "longest (bases)",
    max(height) AS "tallest (RFU)"
FROM samples
LEFT JOIN peaks USING (run, sample, marker)
WHERE run = $run AND source_table = 'peaks'
GROUP BY sample, marker
ORDER BY sample, marker
