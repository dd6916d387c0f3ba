SELECT
    marker, reason, count(*) AS probes,
    array_to_string(list(probe ORDER BY probe)[:6], ', ') AS such_as
FROM dropped_probes
WHERE run = $run
GROUP BY marker, reason
ORDER BY marker, reason
