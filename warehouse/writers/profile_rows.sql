-- One row per strand and position at which a probe with a signal starts, in genome order.
-- A probe ends where the next one starts, if that is sooner, and never past its sequence.
WITH starts AS (
    SELECT
        sequence, strand, start_pos,
        max(end_pos) AS end_pos,
        avg(signal) AS signal,
        avg(smoothed) AS smoothed
    FROM probe_profiles
    WHERE signal IS NOT NULL OR smoothed IS NOT NULL
    GROUP BY sequence, strand, start_pos
),

lengths AS (
    SELECT DISTINCT sequence, length FROM sequence_matches
)

SELECT
    sequence, strand, start_pos, signal, smoothed,
    least(end_pos, length, lead(start_pos) OVER along - 1) AS end_pos
FROM starts
JOIN lengths USING (sequence)
WINDOW along AS (PARTITION BY sequence, strand ORDER BY start_pos)
ORDER BY strand, sequence, start_pos;
