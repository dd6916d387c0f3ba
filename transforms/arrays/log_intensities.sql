-- One channel of each array as log intensities, without the masked spots.
-- An array's `floor` stands in for intensities at or below zero.
WITH chosen AS (
    SELECT sample, marker, {channel} AS channel, least(least_intensity / 2, 1) AS floor FROM arrays
),

signals AS (
    SELECT sample, marker, position, floor, foreground, background
    FROM spots
    JOIN chosen USING (sample, marker, channel)
    WHERE NOT is_bad AND foreground IS NOT NULL AND (background IS NOT NULL OR {method} = 'none')
)

SELECT
    sample AS source_sample, marker AS source_marker, position AS column_index,
    log2(CASE {method}
        WHEN 'ratio'
            THEN greatest(foreground + {offset}, floor) / greatest(background + {offset}, floor)
        WHEN 'subtract' THEN greatest(greatest(foreground - background, 0) + {offset}, floor)
        ELSE greatest(greatest(foreground, 0) + {offset}, floor)
    END) AS value
FROM signals
