SELECT sample, role, fingerprint
FROM tree_leaves
WHERE run = $run AND node IS NULL
ORDER BY sample
