SELECT
    sample, nullif(marker, 'array') AS marker, replicate_group AS "group",
    if($compared_with = 'replicates', replicate_correlation, median_correlation) AS agreement,
    nearest_sample, nearest_correlation, copy_of, flagged_share, saturated_share, masked_share
FROM array_quality
WHERE run = $run AND exclusion IS NULL
ORDER BY agreement, sample, marker
