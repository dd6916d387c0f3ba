-- One row per sample and block of peaks that it lacks: its dye was not read, or sizing failed.
-- A file that names no dye serves a marker that has only one.
SELECT members.sample, blocks.marker, bool_or(dyes.sample IS NOT NULL) AS sizing_failed
FROM members
JOIN blocks ON blocks.member_marker = members.marker AND blocks.source_table = 'peaks'
LEFT JOIN sample_dyes AS dyes
    ON dyes.sample = members.source_sample
    AND dyes.marker = members.source_marker
    AND (
        blocks.part IN ('', dyes.dye)
        OR (dyes.dye IS NULL AND blocks.marker = blocks.member_marker)
    )
GROUP BY members.sample, blocks.marker
HAVING NOT coalesce(bool_or(dyes.sized), false)
ORDER BY ALL
