WITH groups AS (
    {groups}
)

SELECT
    marker, coalesce(groups."group", if(len($attributes) > 0, '(none)', NULL)) AS "group",
    count(*) AS samples, median(richness) AS richness,
    median(shannon) AS shannon, median(simpson) AS simpson, median(evenness) AS evenness
FROM diversity
LEFT JOIN groups USING (sample)
WHERE run = $run
GROUP BY marker, groups."group"
ORDER BY marker, try_cast(groups."group" AS DOUBLE), groups."group"
