-- One row per sample, attribute and source, before sheets: what files and name patterns say.
-- An attribute on which a sample's files disagree is left out.
WITH names AS (
    SELECT DISTINCT dataset, sample FROM samples
),

from_files AS (
    SELECT dataset, sample, attribute, min(value) AS value, min(run) AS run, 0 AS precedence
    FROM file_attributes
    GROUP BY dataset, sample, attribute
    HAVING min(value) = max(value)
),

from_names AS (
    SELECT
        names.dataset, names.sample, patterns.attribute,
        regexp_extract(names.sample, patterns.pattern, 1) AS value,
        runs.run, runs.run_order AS precedence
    FROM names
    JOIN name_patterns AS patterns ON patterns.dataset = names.dataset
    JOIN runs ON runs.run = patterns.run
)

SELECT * FROM from_files
UNION ALL
SELECT * FROM from_names WHERE value <> ''
