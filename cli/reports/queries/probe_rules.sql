SELECT
    probe, negatives, positives, zero_below, one_above,
    max(value) FILTER (metric = 'apparent_error') AS apparent_error,
    max(value) FILTER (metric = 'leave_one_out_error') AS "leave-one-out error",
    max(value) FILTER (metric = 'uncalled') AS "share of N",
    problem
FROM probe_rules
LEFT JOIN metrics ON metrics.run = probe_rules.run AND class = probe
WHERE probe_rules.run = $run
GROUP BY probe, position, negatives, positives, zero_below, one_above, problem
ORDER BY position
