-- One row per branch whose parent has more than $fewest leaves. A height is half a distance.
SELECT
    child.parent, 2 * child.height AS distance, 2 * above.height AS joins_at,
    child.position + (child.leaves - 1) / 2 AS middle
FROM tree_nodes AS child
JOIN tree_nodes AS above ON above.run = child.run AND above.node = child.parent
WHERE child.run = $run AND above.leaves > $fewest
ORDER BY child.node
