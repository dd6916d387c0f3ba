SELECT basis, method, error, uncalled, leaves, agree, symdiff, agd, recommended
FROM method_scores
WHERE run = $run
ORDER BY basis <> 'leave-one-out', basis, recommended DESC, error + uncalled, method
