-- One row per sequence of the chosen tracks and of the annotation, with the last position that
-- each source mentions. The frame `chosen` lists the samples.
WITH of_tracks AS (
    SELECT sequence, max(length) AS length, max(last_pos) AS extent
    FROM track_sequences SEMI JOIN chosen USING (sample)
    GROUP BY sequence
),

last_genes AS (
    SELECT sequence, max(start_pos) AS last_start, max(end_pos) AS last_end
    FROM genes
    GROUP BY sequence
)

SELECT 'tracks' AS source, sequence, length, extent, false AS circular FROM of_tracks
UNION ALL
SELECT
    'annotation',
    sequence,
    length,
    -- On a circle, a gene's end can lie past the origin.
    coalesce(CASE WHEN circular THEN last_start ELSE last_end END, 0),
    circular
FROM annotation_sequences LEFT JOIN last_genes USING (sequence)
ORDER BY sequence
