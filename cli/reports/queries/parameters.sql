SELECT replace(stated.fullkey[3:], '"', '') AS parameter, stated.value ->> '$' AS value
FROM runs, json_tree(runs.parameters) AS stated
WHERE run = $run AND stated.type NOT IN ('OBJECT', 'ARRAY', 'NULL')
ORDER BY stated.id
