SELECT
    strand, (start_pos + end_pos) / 2000 AS kb, reference, raw, signal, smoothed,
    coalesce(expressed, false) AS expressed
FROM probe_profiles
LEFT JOIN probe_states USING (run, probe)
WHERE run = $run AND sequence = $sequence AND end_pos >= $first AND start_pos <= $last
ORDER BY probe
