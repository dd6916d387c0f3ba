-- One row per block: a marker, or each dye of a marker that has several. Each is normalized alone.
WITH dyes AS (
    SELECT DISTINCT members.marker, coalesce(peaks.dye, '') AS dye
    FROM peaks
    JOIN members
        ON members.source_sample = peaks.sample AND members.source_marker = peaks.marker
),

split AS (
    SELECT marker, dye FROM dyes WHERE dye <> '' QUALIFY count(*) OVER (PARTITION BY marker) > 1
)

SELECT
    concat_ws(':', markers.marker, split.dye) AS marker,
    markers.marker AS member_marker,
    coalesce(split.dye, '') AS part,
    markers.source_table
FROM (SELECT DISTINCT marker, source_table FROM members) AS markers
LEFT JOIN split ON split.marker = markers.marker
ORDER BY ALL
