SELECT
    type, count(*) AS transcripts, sum(genes)::BIGINT AS genes,
    median(end_pos - start_pos + 1)::BIGINT AS "median length (bases)",
    median(level) AS "median level (log2 over background)"
FROM transcripts
WHERE run = $run
GROUP BY type
ORDER BY count(*) DESC, type
