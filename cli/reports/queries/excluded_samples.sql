SELECT sample, exclusion AS reason
FROM feature_samples
WHERE run = $run AND exclusion IS NOT NULL
ORDER BY sample
