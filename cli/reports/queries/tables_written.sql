SELECT table_name, row_count
FROM run_tables
WHERE run = $run AND table_name NOT LIKE 'run%'
ORDER BY table_name
