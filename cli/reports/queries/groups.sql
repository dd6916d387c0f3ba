-- Each sample's values of these attributes, where the files that it is made of agree.
SELECT sample, string_agg(value, ', ' ORDER BY attribute) AS "group"
FROM (
    SELECT members.sample, attribute, min(value) AS value
    FROM feature_members AS members
    JOIN sample_attributes AS stated ON stated.sample = members.source_sample
    WHERE members.run = $features AND dataset = $dataset AND list_contains($attributes, attribute)
    GROUP BY members.sample, attribute
    HAVING min(value) = max(value)
)
GROUP BY sample
HAVING count(*) = len($attributes)
