SELECT sequence, start_pos, end_pos
FROM transcripts
WHERE run = $run AND lower(transcript) = lower($name)
UNION ALL
SELECT sequence, start_pos, end_pos
FROM genes
WHERE run = $annotation AND lower($name) IN (lower(gene), lower(name))
    AND sequence IN (SELECT sequence FROM sequence_matches WHERE run = $run)
ORDER BY ALL
