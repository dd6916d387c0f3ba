SELECT
    marker, feature, position AS "column",
    count(*) AS samples, round(sum(value) / included, 9) AS mean_share
FROM features
JOIN feature_columns USING (run, marker, feature)
CROSS JOIN (
    SELECT count(*) AS included FROM feature_samples WHERE run = $run AND exclusion IS NULL
)
WHERE run = $run
GROUP BY marker, feature, position, included
ORDER BY mean_share DESC, marker, feature
