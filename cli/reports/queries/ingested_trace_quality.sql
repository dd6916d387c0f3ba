SELECT
    sample, problem, standard, fragments_found, fragments_expected,
    worst_residual AS "worst residual (bases)", unsized_peaks, saturated_peaks
FROM trace_quality
WHERE run = $run
ORDER BY problem NULLS LAST, sample
