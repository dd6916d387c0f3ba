SELECT
    attribute, coalesce(nullif(key_attribute, ''), 'sample name') AS joined_on,
    count(value) AS filled_cells, count(DISTINCT value) AS different_values,
    array_to_string(list_sort(list_distinct(list(value)))[:6], ', ') AS first_values
FROM sheet_cells
WHERE run = $run
GROUP BY attribute, key_attribute
ORDER BY attribute
