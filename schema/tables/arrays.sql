-- One row per sample and marker that `ingest intensities` read.
CREATE TABLE arrays (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The array, or the clone
    marker VARCHAR NOT NULL,  -- As given by --marker; otherwise `array`
    format VARCHAR NOT NULL,  -- GenePix, Agilent, Spot, table, GEO or matrix
    scale VARCHAR NOT NULL CHECK (scale IN ('linear', 'log')),  -- Scale of its stored values
    layout VARCHAR NOT NULL,  -- What is printed on it, in `array_layouts`
    spots INTEGER NOT NULL CHECK (spots > 0),  -- Spots a channel, or cells of a matrix
    channels VARCHAR,  -- Its channels, reddest first, with commas between; NULL for a matrix
    has_background BOOLEAN NOT NULL,  -- Whether the file gives backgrounds
    least_intensity DOUBLE,  -- Smallest foreground or background above zero; NULL for a matrix
    flagged_share DOUBLE,  -- Share of printed spots that are bad in any channel; NULL for a matrix
    saturated_share DOUBLE,  -- Share of them that are saturated in any channel; NULL for a matrix
    PRIMARY KEY (run, sample, marker)
);

-- One row per ingest, layout and spot: what arrays of that layout hold at each place of their files.
CREATE TABLE array_layouts (
    run VARCHAR NOT NULL,  -- The ingest
    layout VARCHAR NOT NULL,  -- A hash of the layout's rows
    position INTEGER NOT NULL CHECK (position >= 0),  -- As in `spots` or `measurements`
    probe VARCHAR NOT NULL,  -- The spot's ID, or else its name; empty if it has neither
    name VARCHAR,  -- Its name, where the file has one beside the ID
    is_control BOOLEAN NOT NULL,  -- Whether a column of the file marks it as a control
    block INTEGER,  -- Its block on the slide
    spot_row INTEGER,  -- Its row in the block
    spot_column INTEGER,  -- Its column in the block
    PRIMARY KEY (run, layout, position)
);

-- One row per array, channel and spot of a scanner's file, controls and bad spots included.
CREATE TABLE spots (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The array
    marker VARCHAR NOT NULL,  -- As given by --marker; otherwise `array`
    channel VARCHAR NOT NULL,  -- The wavelength, or red or green, or as a table names it
    position INTEGER NOT NULL CHECK (position >= 0),  -- The spot's place in the file, from 0
    probe VARCHAR NOT NULL,  -- Its ID, or else its name; empty if it has neither
    foreground DOUBLE,  -- Median intensity of the spot, or the mean if the format prefers it
    background DOUBLE,  -- Intensity around the spot
    flag INTEGER,  -- The file's flag; for Agilent, 1 if an outlier or manual flag is set
    is_bad BOOLEAN NOT NULL,  -- Whether the flag rejects the spot; faint spots are not bad
    is_saturated BOOLEAN NOT NULL,  -- Whether half or more of its pixels are saturated
    PRIMARY KEY (run, sample, marker, channel, position)
);

-- One row per marker of a feature build on arrays: what its values are.
CREATE TABLE array_signals (
    run VARCHAR NOT NULL,  -- The feature build
    marker VARCHAR NOT NULL,  -- The block of features
    signal VARCHAR NOT NULL,  -- What was normalized, in words
    reference VARCHAR,  -- The common reference of two-colour arrays, from Cy3 and Cy5 attributes
    PRIMARY KEY (run, marker)
);

-- One row per probe that a feature build on arrays left out.
CREATE TABLE dropped_probes (
    run VARCHAR NOT NULL,  -- The feature build
    marker VARCHAR NOT NULL,  -- The block of features
    probe VARCHAR NOT NULL,  -- The probe
    reason VARCHAR NOT NULL,  -- Why it is no feature
    PRIMARY KEY (run, marker, probe)
);

-- One row per rank of a library's distribution of log intensities. New arrays are fitted to it.
CREATE TABLE quantile_templates (
    run VARCHAR NOT NULL,  -- The feature build that fitted it
    marker VARCHAR NOT NULL,  -- The block of features
    rank INTEGER NOT NULL CHECK (rank > 0),  -- From 1, the faintest
    value DOUBLE NOT NULL,  -- Median or mean over the arrays of the value at this rank
    PRIMARY KEY (run, marker, rank)
);

-- One row per probe of a library's median array, which is the baseline of loess.
CREATE TABLE probe_medians (
    run VARCHAR NOT NULL,  -- The feature build that fitted it
    marker VARCHAR NOT NULL,  -- The block of features
    feature VARCHAR NOT NULL,  -- The probe
    value DOUBLE NOT NULL,  -- Its median over the arrays, before normalization
    PRIMARY KEY (run, marker, feature)
);

-- One row per array and marker of a feature build.
CREATE TABLE array_quality (
    run VARCHAR NOT NULL,  -- The feature build
    sample VARCHAR NOT NULL,  -- The array
    marker VARCHAR NOT NULL,  -- The block of features
    flagged_share DOUBLE,  -- Share of its spots that are bad; NULL for a matrix
    saturated_share DOUBLE,  -- Share of its spots that are saturated; NULL for a matrix
    masked_share DOUBLE NOT NULL CHECK (masked_share BETWEEN 0 AND 1),  -- Share of probes with no value
    median_correlation DOUBLE,  -- Pearson correlation of its features with the median array
    replicate_group VARCHAR,  -- Its value of --replicates-by
    replicate_correlation DOUBLE,  -- Correlation with the mean of the other arrays of that group
    nearest_sample VARCHAR,  -- The array that it correlates with best
    nearest_correlation DOUBLE,  -- That correlation
    copy_of VARCHAR,  -- The first array, by name, that has exactly the same values
    is_dye_swap BOOLEAN NOT NULL,  -- Whether the reference was red, so that its ratios were inverted
    exclusion VARCHAR,  -- Why it is not in the matrix; NULL if it is
    PRIMARY KEY (run, sample, marker)
);

-- One row per array, marker and every fifth percentile of its log intensities.
CREATE TABLE array_distributions (
    run VARCHAR NOT NULL,  -- The feature build
    sample VARCHAR NOT NULL,  -- The array
    marker VARCHAR NOT NULL,  -- The block of features
    percentile INTEGER NOT NULL CHECK (percentile BETWEEN 0 AND 100),  -- From 0 to 100
    raw DOUBLE NOT NULL,  -- The value before normalization between arrays
    normalized DOUBLE NOT NULL,  -- The value after it
    PRIMARY KEY (run, sample, marker, percentile)
);
