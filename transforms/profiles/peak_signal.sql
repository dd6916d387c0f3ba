-- One row per peak of a block, with the matrix row that it goes into.
SELECT
    members.row::BIGINT AS row,
    peaks.size,
    peaks.height,
    CASE WHEN $signal = 'area' THEN peaks.area ELSE peaks.height END AS signal
FROM peaks
JOIN members
    ON members.source_sample = peaks.sample AND members.source_marker = peaks.marker
WHERE $dye = '' OR coalesce(peaks.dye, $dye) = $dye
