SELECT
    sequence, circular, type, count(*) AS genes,
    median(end_pos - start_pos + 1)::BIGINT AS "median length (bases)"
FROM genes
JOIN annotation_sequences USING (run, sequence)
WHERE run = $run
GROUP BY ALL
ORDER BY sequence, genes DESC, type
