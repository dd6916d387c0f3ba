SELECT
    marker,
    median(peaks_read) AS median_peaks_read,
    median(peaks_kept) AS median_peaks_kept,
    median(signal_kept / nullif(signal_read, 0)) AS median_share_of_signal_kept,
    nullif(max(outside_share), 0) AS greatest_share_outside_bins
FROM profile_quality
WHERE run = $run AND exclusion IS NULL
GROUP BY marker
ORDER BY marker
