WITH turns AS (
    {turns}
)

SELECT
    coalesce(name, gene) AS name, type, strand,
    start_pos - turn AS start_pos, end_pos - turn AS end_pos
FROM genes, turns
WHERE run = $annotation AND sequence = $sequence
    AND end_pos - turn >= $first AND start_pos - turn <= $last
ORDER BY ALL
