-- Each labelled sample's values of the two top-ranked features. An absent cell is zero.
WITH cells AS (
    SELECT samples.sample, class, rank, if(features.sample IS NULL, 0, value) AS value
    FROM training_samples AS samples
    JOIN feature_ranks AS ranks ON ranks.run = samples.run AND rank <= 2
    LEFT JOIN features
        ON features.run = $features AND features.sample = samples.sample
        AND features.marker = ranks.marker AND features.feature = ranks.feature
    WHERE samples.run = $run
)

SELECT class AS "group", max(value) FILTER (rank = 1) AS x, max(value) FILTER (rank = 2) AS y
FROM cells
GROUP BY sample, class
ORDER BY sample
