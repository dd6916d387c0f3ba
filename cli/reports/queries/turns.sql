-- What crosses the origin of a circle also shows one turn earlier.
SELECT DISTINCT unnest([0, length]) AS turn
FROM sequence_matches
WHERE run = $run AND sequence = $sequence
