-- The rows of one sample and strand, in no order. The frame `chains` gives the chains that the
-- rows of each sequence lie on: two, where unstranded DNA serves both strands.
SELECT chain, start_pos, end_pos, value, copies
FROM track_values
JOIN chains USING (sequence)
WHERE sample = $sample AND strand = $strand
