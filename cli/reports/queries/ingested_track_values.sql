SELECT
    sample, marker AS strand, role, kind, scale,
    count(*) AS sequences, sum(last_pos)::BIGINT AS "extent (bases)"
FROM tracks
JOIN track_sequences USING (run, sample, marker)
WHERE run = $run
GROUP BY ALL
ORDER BY sample, strand
