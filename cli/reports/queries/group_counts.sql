SELECT group_id, string_agg(library || ': ' || clones, ', ' ORDER BY library) AS members
FROM group_counts
WHERE run = $run AND library IS NOT NULL
GROUP BY group_id
ORDER BY group_id
