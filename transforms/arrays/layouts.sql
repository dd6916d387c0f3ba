-- The spots of each layout, read from one array that has it.
WITH places AS (
    SELECT sample, marker, channel, position, probe, name, is_control FROM spots
    UNION ALL
    SELECT sample, marker, NULL, position, feature, NULL, false FROM measurements
)

SELECT examples.layout, position, probe, name, is_control
FROM places
JOIN examples ON places.sample = examples.source_sample AND places.marker = examples.source_marker
WHERE channel IS NULL OR channel = split_part(examples.channels, ',', 1)
