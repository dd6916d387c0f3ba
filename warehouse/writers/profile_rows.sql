-- One row per position at which a probe with a signal starts on one strand, in genome order.
SELECT
    sequence,
    start_pos,
    max(end_pos) AS end_pos,
    avg(signal) AS signal,
    avg(smoothed) AS smoothed
FROM probe_profiles
WHERE strand = $strand AND (signal IS NOT NULL OR smoothed IS NOT NULL)
GROUP BY sequence, start_pos
ORDER BY sequence, start_pos;
