SELECT sample, nullif(role, 'sample') AS role, group_id, fingerprint
FROM tree_leaves
WHERE run = $run AND node IS NOT NULL
ORDER BY position
