-- Bray-Curtis similarity of each sample with the mean of the others in its group.
WITH groups AS (
    {groups}
),

cells AS (
    SELECT sample, "group", marker, feature, value
    FROM features
    LEFT JOIN groups USING (sample)
    WHERE run = $run AND ("group" IS NOT NULL OR len($attributes) = 0)
),

totals AS (
    SELECT
        sample, sum(value) AS own_total,
        count(*) OVER (PARTITION BY "group") - 1 AS others,
        sum(own_total) OVER (PARTITION BY "group") - own_total AS others_total
    FROM cells
    GROUP BY sample, "group"
),

compared AS (
    SELECT *, sum(value) OVER (PARTITION BY "group", marker, feature) - value AS others_value
    FROM cells
)

SELECT
    sample, "group", others AS compared_with,
    round(2 * sum(least(value, others_value / others)) / (own_total + others_total / others), 9)
        AS agreement
FROM compared
JOIN totals USING (sample)
WHERE others > 0
GROUP BY sample, "group", others, own_total, others_total
ORDER BY agreement, sample
