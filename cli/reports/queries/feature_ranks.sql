SELECT rank, marker, feature, in_panel, stability, median_rank, best_rank, worst_rank
FROM feature_ranks
WHERE run = $run
ORDER BY rank
