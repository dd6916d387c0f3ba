WITH shown AS (
    {region_spans}
)

SELECT
    transcript, strand, start_pos AS "from", end_pos AS "to", type,
    utr5 AS "5′ UTR", utr3 AS "3′ UTR", level AS "level (log2)",
    string_agg(coalesce(name, gene), ' ' ORDER BY position) AS genes
FROM transcripts
LEFT JOIN transcript_genes USING (run, transcript)
WHERE run = $run AND transcript IN (SELECT name FROM shown)
GROUP BY ALL
ORDER BY start_pos, transcript
