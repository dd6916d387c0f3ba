SELECT
    attribute, count(value) AS samples, count(DISTINCT value) AS different_values,
    array_to_string(list_sort(list_distinct(list(value)))[:6], ', ') AS first_values
FROM own_attributes
WHERE run = $run
GROUP BY attribute
ORDER BY attribute
