SELECT end_pos - start_pos + 1 AS length, utr5, utr3
FROM transcripts
WHERE run = $run
