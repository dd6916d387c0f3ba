-- One row per attribute of the feature build's samples, from the one with most values.
SELECT attribute, count(DISTINCT value) AS levels, levels < count(*) AS repeats
FROM sample_attributes
WHERE dataset = $dataset
    AND sample IN (SELECT source_sample FROM feature_members WHERE run = $features)
GROUP BY attribute
ORDER BY levels DESC, attribute
