SELECT attribute, class, value AS mean_value, sensitivity, lower, upper
FROM class_sensitivities
WHERE run = $run
ORDER BY attribute, value, class
