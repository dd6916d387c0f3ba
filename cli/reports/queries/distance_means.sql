WITH groups AS (
    {groups}
)

SELECT
    CASE
        WHEN len($attributes) = 0 THEN 'all'
        WHEN a."group" = b."group" THEN 'within ' || a."group"
        WHEN a."group" <> b."group" THEN 'between groups'
        ELSE 'with a sample that has no value'
    END AS pairs,
    count(*) AS "count",
    avg(bray_curtis) AS bray_curtis, avg(jaccard) AS jaccard, avg(hellinger) AS hellinger
FROM sample_distances
LEFT JOIN groups AS a ON a.sample = sample_a
LEFT JOIN groups AS b ON b.sample = sample_b
WHERE sample_distances.run = $run
GROUP BY pairs
ORDER BY pairs
