-- A sample's runs of coverage, as half-open spans of its chains laid end to end.
SELECT
    (origin + start_pos - 1)::INTEGER AS first,
    (origin + end_pos)::INTEGER AS last,
    value
FROM track_values
JOIN chains USING (sequence, strand)
WHERE sample = $sample
