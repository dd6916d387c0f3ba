-- One row per transcript, in genome order, with its sequence's length and its genes from 5' to 3'.
WITH members AS (
    SELECT
        transcript,
        list(gene ORDER BY position) AS gene_ids,
        list(coalesce(name, gene) ORDER BY position) AS gene_names
    FROM transcript_genes
    GROUP BY transcript
),

lengths AS (
    SELECT DISTINCT sequence, length FROM sequence_matches
)

SELECT transcripts.*, length, gene_ids, gene_names
FROM transcripts
JOIN lengths USING (sequence)
LEFT JOIN members USING (transcript)
ORDER BY sequence, start_pos, end_pos, transcript;
