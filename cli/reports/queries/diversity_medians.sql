WITH groups AS (
    {groups}
)

SELECT
    marker, "group", count(*) AS samples, median(richness) AS richness,
    median(shannon) AS shannon, median(simpson) AS simpson, median(evenness) AS evenness
FROM diversity
LEFT JOIN groups USING (sample)
WHERE run = $run
GROUP BY marker, "group"
ORDER BY marker, try_cast("group" AS DOUBLE), "group"
