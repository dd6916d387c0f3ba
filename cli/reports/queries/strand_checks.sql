SELECT sample, sense_genes AS own_strand, antisense_genes AS other_strand
FROM strand_checks
WHERE run = $run
ORDER BY sample
