-- All columns of each marker that a model uses, and then its numeric attributes.
-- Those that are its inputs have a position among them, and the terms that prepare them.
WITH whole_markers AS (
    SELECT marker, feature, position AS place
    FROM feature_columns
    SEMI JOIN model_features USING (marker)
)

SELECT marker, feature, position, fill, centre, scale
FROM whole_markers
FULL JOIN model_features USING (marker, feature)
ORDER BY place NULLS LAST, position
