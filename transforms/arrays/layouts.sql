-- The spots that hold a probe, in each layout of these arrays. Several ingests may list a layout.
WITH sources AS (
    SELECT layout, min(run) AS run FROM array_layouts SEMI JOIN used USING (layout) GROUP BY layout
)

SELECT layout, position, probe, name, is_control
FROM array_layouts
JOIN sources USING (run, layout)
WHERE probe NOT IN ('', '-')
ORDER BY layout, position
