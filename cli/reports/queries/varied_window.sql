-- The window with most types of transcript, then with most genes, cut to where probes are.
WITH windows AS (
    SELECT sequence, start_pos // $window AS tile, min(start_pos) AS first, max(end_pos) AS last
    FROM probe_profiles
    WHERE run = $run
    GROUP BY ALL
)

SELECT windows.sequence, first, last
FROM windows
LEFT JOIN transcripts
    ON run = $run AND transcripts.sequence = windows.sequence AND start_pos // $window = tile
GROUP BY windows.sequence, first, last
ORDER BY count(DISTINCT type) DESC, sum(genes) DESC NULLS LAST, windows.sequence, first
LIMIT 1
