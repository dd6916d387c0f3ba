SELECT stage, positive_mean AS expressed_mean, background_mean, sd AS "SD", snr AS "SNR"
FROM stage_snr
WHERE run = $run
ORDER BY list_position(['raw', 'normalized', 'smoothed'], stage)
