-- One row per probe of a transcripts run: its place, its signal at each stage, and its state.
SELECT
    run, probe, sequence, strand, start_pos, end_pos,
    reference, raw, signal, smoothed, expressed, leakage
FROM probe_profiles LEFT JOIN probe_states USING (run, probe)
