SELECT probe, calls.intensity, truth
FROM calls
LEFT JOIN control_calls USING (run, sample, probe)
WHERE run = $run AND probe IN $probes AND calls.intensity IS NOT NULL
ORDER BY if(truth IS NULL, '', sample), probe
