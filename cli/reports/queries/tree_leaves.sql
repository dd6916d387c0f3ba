-- A clone's taxon is the name that it was given; a reference's is its own.
SELECT
    sample, nullif(role, 'sample') AS role, group_id, fingerprint,
    coalesce(taxon, split_part(tree_leaves.lineage, ';', -1)) AS taxon, support
FROM tree_leaves
LEFT JOIN identifications USING (run, sample)
WHERE run = $run AND node IS NOT NULL
ORDER BY position
