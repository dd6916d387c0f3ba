SELECT actual, predicted, tests, share_of_actual
FROM confusion
WHERE run = $run AND predicted <> actual
ORDER BY tests DESC, actual, predicted
