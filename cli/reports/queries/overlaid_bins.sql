-- One row per column of the matrix. Those that bin no peaks are laid out by position.
SELECT
    marker, feature, low IS NOT NULL AS is_sized,
    coalesce(low, position - 0.5) AS low, coalesce(high, position + 0.5) AS high,
    coalesce(total, 0) AS total
FROM feature_columns
LEFT JOIN (
    SELECT marker, feature, sum(value) AS total FROM features WHERE run = $run GROUP BY ALL
) USING (marker, feature)
WHERE run = $run AND marker IN $markers
ORDER BY position
