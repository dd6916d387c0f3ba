SELECT attribute, class_count AS classes, pearson, lower, upper, p_value, spearman
FROM sensitivity_correlations
WHERE run = $run
ORDER BY attribute
