-- One row per sample and attribute: its current value, and the run that set it.
-- Sheets outrank names, names outrank files, and the latest sheet wins.
WITH RECURSIVE own AS MATERIALIZED (
    SELECT dataset, sample, attribute, value, run, precedence FROM own_attributes
    UNION ALL  -- the name, as an attribute that sheets can join on
    SELECT dataset, sample, '', sample, min(run), 0 FROM samples GROUP BY dataset, sample
),

cells AS MATERIALIZED (
    SELECT
        cell.dataset, cell.key_attribute, matches.value AS key_value, cell.attribute, cell.value,
        cell.run, runs.run_order + 1000000000 AS precedence
    FROM sheet_cells AS cell
    JOIN sheet_matches AS matches ON matches.run = cell.run AND matches.sheet_key = cell.sheet_key
    JOIN runs ON runs.run = cell.run
),

chain AS MATERIALIZED (
    SELECT count(DISTINCT key_attribute) AS links FROM sheet_cells
),

-- Each step joins the sheets to the values of the step before: one more link of a chain.
steps (step, dataset, sample, attribute, value, run) AS (
    SELECT
        0, dataset, sample, attribute, arg_max(value, precedence), arg_max(run, precedence)
    FROM own
    GROUP BY dataset, sample, attribute
    UNION ALL
    SELECT
        step + 1, dataset, sample, attribute,
        nullif(arg_max(coalesce(value, ''), precedence), ''), arg_max(run, precedence)
    FROM (
        SELECT current_step.step, own.*
        FROM own, (SELECT DISTINCT step FROM steps) AS current_step
        UNION ALL
        SELECT
            steps.step, steps.dataset, steps.sample,
            cells.attribute, cells.value, cells.run, cells.precedence
        FROM steps
        JOIN cells ON cells.dataset = steps.dataset
            AND cells.key_attribute = steps.attribute
            AND cells.key_value = steps.value
    )
    WHERE step < (SELECT links FROM chain)
    GROUP BY step, dataset, sample, attribute
)

SELECT dataset, sample, attribute, value, run
FROM steps
WHERE step = (SELECT links FROM chain) AND attribute <> '' AND value IS NOT NULL
