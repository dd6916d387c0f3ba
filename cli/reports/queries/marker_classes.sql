SELECT markers, model, class, accuracy, lower, upper
FROM marker_scores
WHERE run = $run AND class IS NOT NULL
ORDER BY marker_count, markers, model, class
