SELECT
    axis,
    max(share) FILTER (distance = 'bray_curtis') AS bray_curtis,
    max(share) FILTER (distance = 'jaccard') AS jaccard,
    max(share) FILTER (distance = 'hellinger') AS hellinger
FROM pcoa_axes
WHERE run = $run AND axis <= 5
GROUP BY axis
ORDER BY axis
