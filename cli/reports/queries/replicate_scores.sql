SELECT library_replicates, test_replicates, tests, accuracy, lower, upper
FROM replicate_scores
WHERE run = $run
ORDER BY library_replicates, test_replicates
