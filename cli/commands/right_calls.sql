-- One row per calling method, from the recommended one down: its right leave-one-out calls.
SELECT
    method,
    (sum(spots) FILTER ("call" = truth))::BIGINT AS right_calls,
    sum(spots)::BIGINT AS spots
FROM call_confusion
JOIN method_scores USING (method, basis)
WHERE basis = 'leave-one-out'
GROUP BY method, recommended
ORDER BY recommended DESC, right_calls DESC, method
