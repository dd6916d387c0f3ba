SELECT marker, feature, count(*) AS samples, round(sum(value) / included, 9) AS mean_share
FROM features, (
    SELECT count(*) AS included FROM feature_samples WHERE run = $run AND exclusion IS NULL
)
WHERE run = $run
GROUP BY marker, feature, included
ORDER BY mean_share DESC, marker, feature
