SELECT path, run, left(sha256, 16) AS "SHA-256 (start)"
FROM run_files
WHERE run IN $runs
ORDER BY path, run
