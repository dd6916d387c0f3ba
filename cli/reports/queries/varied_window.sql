-- The window with most types of transcript, then most long ones, cut to where probes are.
WITH windows AS (
    SELECT
        sequence, start_pos // $window AS tile,
        greatest(min(start_pos) // 1000 * 1000, 1) AS first,
        least(max(end_pos), (min(start_pos) // $window + 1) * $window) AS last
    FROM probe_profiles
    WHERE run = $run
    GROUP BY ALL
)

SELECT windows.sequence, first, last
FROM windows
LEFT JOIN transcripts
    ON run = $run AND transcripts.sequence = windows.sequence AND start_pos // $window = tile
GROUP BY windows.sequence, first, last
ORDER BY count(DISTINCT type) DESC, count_if(end_pos - start_pos > 500) DESC NULLS LAST,
    windows.sequence, first
LIMIT 1
