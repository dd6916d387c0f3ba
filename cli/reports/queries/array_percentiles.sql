SELECT raw, normalized
FROM array_distributions
WHERE run = $run AND marker = $marker AND percentile IN (5, 25, 50, 75, 95)
ORDER BY sample, percentile
