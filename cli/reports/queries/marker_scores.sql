SELECT markers, model, accuracy, lower, upper, as_good_as_best, chosen
FROM marker_scores
WHERE run = $run AND class IS NULL
ORDER BY marker_count, markers, model
