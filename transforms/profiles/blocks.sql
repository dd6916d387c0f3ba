-- One row per block: a marker, or each dye of a marker that has several. Each is normalized alone.
WITH dyes AS (
    SELECT DISTINCT members.marker, peaks.dye
    FROM (SELECT DISTINCT sample, marker, dye FROM peaks WHERE dye IS NOT NULL) AS peaks
    JOIN members
        ON members.source_sample = peaks.sample AND members.source_marker = peaks.marker
)

SELECT
    CASE
        WHEN count(dyes.dye) OVER (PARTITION BY markers.marker) > 1
            THEN markers.marker || ':' || dyes.dye
        ELSE markers.marker
    END AS marker,
    markers.marker AS member_marker,
    coalesce(dyes.dye, '') AS part,
    markers.source_table
FROM (SELECT DISTINCT marker, source_table FROM members) AS markers
LEFT JOIN dyes ON dyes.marker = markers.marker
ORDER BY ALL
