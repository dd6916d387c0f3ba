SELECT run, kind, command
FROM runs
WHERE run IN $runs
ORDER BY run_order DESC
