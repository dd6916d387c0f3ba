-- Some samples' peaks at their own sizes, or a table's cells at their columns' positions.
WITH shown AS (
    SELECT sample
    FROM feature_samples
    WHERE run = $run AND exclusion IS NULL
    ORDER BY md5(sample)
    LIMIT $most
),

sized AS (
    SELECT
        members.sample, blocks.marker, size AS x,
        CASE runs.parameters ->> '$.recipe.signal' WHEN 'area' THEN area ELSE height END
            / nullif(signal_kept, 0) AS share
    FROM profile_blocks AS blocks
    JOIN runs USING (run)
    JOIN feature_members AS members
        ON members.run = blocks.run AND members.marker = blocks.member_marker
    JOIN profile_quality AS quality
        ON quality.run = blocks.run AND quality.marker = blocks.marker
        AND quality.sample = members.sample
    JOIN peaks
        ON peaks.sample = source_sample AND peaks.marker = source_marker
        AND (part = '' OR dye = part)
    WHERE blocks.run = $run AND peaks.dataset = $dataset AND members.sample IN (FROM shown)
),

tabled AS (
    SELECT sample, marker, position AS x, value AS share
    FROM features
    JOIN feature_columns USING (run, marker, feature)
    WHERE run = $run AND low IS NULL AND sample IN (FROM shown)
)

SELECT * FROM (FROM sized UNION ALL FROM tabled)
WHERE marker IN $markers AND share > 0
ORDER BY ALL
