SELECT
    sample, marker, count(*) FILTER (value <> 0) AS "values other than 0",
    nullif(count(*) - count(value), 0) AS missing, min(value) AS least, max(value) AS greatest
FROM measurements
WHERE run = $run
GROUP BY sample, marker
ORDER BY sample, marker
