SELECT log2_c, log2_gamma, accuracy AS score, stage, converged
FROM search_scores
WHERE run = $run
ORDER BY best DESC, score DESC NULLS LAST, log2_c, log2_gamma
