-- One row per known sequence, by name: as its latest ingest gave it, with its lineage.
WITH latest AS (
    SELECT run, name, sequence
    FROM known_sequences
    JOIN runs USING (run)
    QUALIFY run_order = max(run_order) OVER (PARTITION BY name)
),

lineages AS (
    SELECT run, name, list((rank, taxon) ORDER BY depth) AS lineage
    FROM known_taxa
    GROUP BY run, name
)

SELECT name, sequence, lineage
FROM latest
LEFT JOIN lineages USING (run, name)
ORDER BY name
