-- The arrays of a feature build, in the order of their rows.
SELECT members.sample, members.marker, members.source_sample, members.source_marker,
    arrays.* EXCLUDE (run, dataset, sample, marker)
FROM members
JOIN arrays ON arrays.sample = members.source_sample AND arrays.marker = members.source_marker
ORDER BY members.marker, members.sample
