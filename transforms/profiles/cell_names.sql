-- One row per feature of a block of ingested matrices, in file order, with any size in its name.
SELECT
    cells.feature,
    try_cast(regexp_extract(replace(cells.feature, ',', '.'), '^X?(\d+(\.\d+)?)', 1) AS DOUBLE) AS size
FROM measurements AS cells
SEMI JOIN members
    ON members.source_sample = cells.sample AND members.source_marker = cells.marker
GROUP BY cells.feature
ORDER BY min(cells.position), cells.feature
