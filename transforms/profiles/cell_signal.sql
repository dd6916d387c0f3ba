-- One row per cell above zero in a block of ingested matrices, with the row that it goes into.
SELECT
    members.row,
    names.name_index,
    names.size,
    cells.value AS height,
    cells.value AS signal
FROM measurements AS cells
JOIN members
    ON members.source_sample = cells.sample AND members.source_marker = cells.marker
JOIN names ON names.feature = cells.feature
WHERE cells.value > 0
