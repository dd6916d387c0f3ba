SELECT metric, value AS mean_over_tie_orders
FROM metrics
WHERE run = $run AND class = 'ties alone'
ORDER BY metric
