SELECT size, accuracy, lower, upper, as_good_as_best, chosen
FROM panel_scores
WHERE run = $run
ORDER BY size
