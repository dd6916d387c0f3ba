SELECT
    distance, sample,
    max(score) FILTER (axis = 1) AS x, coalesce(max(score) FILTER (axis = 2), 0) AS y
FROM pcoa_scores
WHERE run = $run
GROUP BY distance, sample
ORDER BY distance, sample
