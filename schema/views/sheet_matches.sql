-- One row per sheet key and the sample name or attribute value that it stands for. A key that
-- differs in letter case, leading zeros or a file ending matches when there is one way to.
WITH sheet_keys AS (
    SELECT DISTINCT run, dataset, key_attribute, sheet_key FROM sheet_cells
),

targets AS (
    SELECT dataset, '' AS attribute, sample AS value FROM samples
    UNION SELECT dataset, attribute, value FROM own_attributes
    UNION SELECT dataset, attribute, value FROM sheet_cells WHERE value IS NOT NULL
),

spellings AS (
    SELECT run, dataset, key_attribute, sheet_key AS spelling, true AS in_sheet FROM sheet_keys
    UNION ALL
    SELECT sheets.run, sheets.dataset, sheets.key_attribute, targets.value, false
    FROM (SELECT DISTINCT run, dataset, key_attribute FROM sheet_keys) AS sheets
    JOIN targets ON targets.dataset = sheets.dataset AND targets.attribute = sheets.key_attribute
),

alike AS (
    SELECT
        run, dataset, key_attribute,
        min(spelling) FILTER (WHERE in_sheet) AS sheet_key,
        min(spelling) FILTER (WHERE NOT in_sheet) AS value
    FROM spellings
    GROUP BY run, dataset, key_attribute, regexp_replace(
        regexp_replace(lower(spelling), '(\.(fsa|hid|ab1|gpr|spot|pair|txt|csv|tsv|gz))+$', ''),
        '^0*(\d+)(\.0)?$', '\1'
    )
    HAVING count(*) = 2 AND bool_or(in_sheet) AND NOT bool_and(in_sheet)
)

SELECT run, dataset, key_attribute, sheet_key, sheet_key AS value FROM sheet_keys
UNION
SELECT * FROM alike
