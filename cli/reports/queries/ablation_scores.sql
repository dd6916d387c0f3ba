SELECT normalization, averaged, tests, accuracy, lower, upper
FROM ablation_scores
WHERE run = $run
ORDER BY averaged, normalization <> 'none', normalization
