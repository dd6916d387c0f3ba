SELECT
    selection, transform, model, kernel, k, shrinkage,
    count(fold) AS folds, bool_or(fold IS NULL) AS stored
FROM model_choices
WHERE run = $run
GROUP BY ALL
ORDER BY folds DESC, selection, transform, model, kernel, k, shrinkage
