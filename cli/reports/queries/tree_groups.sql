SELECT group_id, clones AS members, nullif(known, 0) AS known_sequences, rank, taxon
FROM tree_groups
WHERE run = $run AND clones > 0
ORDER BY clones DESC, group_id
