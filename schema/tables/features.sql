-- One row per sample and feature. A cell with no row is zero.
CREATE TABLE features (
    run VARCHAR NOT NULL,  -- The feature build
    sample VARCHAR NOT NULL,  -- The sample, or the specimen under --sample-by
    marker VARCHAR NOT NULL,  -- The block of features
    feature VARCHAR NOT NULL,  -- The bin, taxon or probe
    value DOUBLE,  -- Relative abundance or normalized intensity; NULL for a masked probe
    PRIMARY KEY (run, sample, marker, feature)
);

-- One row per column of a feature matrix. These are the stored bins.
CREATE TABLE feature_columns (
    run VARCHAR NOT NULL,  -- The feature build
    position INTEGER NOT NULL CHECK (position >= 0),  -- The column's place, from 0
    marker VARCHAR NOT NULL,  -- The block of features
    feature VARCHAR NOT NULL,  -- The bin, taxon or probe
    low DOUBLE,  -- Smallest size in the bin, in bases; NULL unless it bins peaks
    high DOUBLE CHECK (high > low),  -- Size at which the bin ends, not included
    PRIMARY KEY (run, marker, feature)
);

-- One row per sample that a feature build considered.
CREATE TABLE feature_samples (
    run VARCHAR NOT NULL,  -- The feature build
    sample VARCHAR NOT NULL,  -- The sample, or the specimen under --sample-by
    exclusion VARCHAR,  -- Why it is not in the matrix; NULL if it is
    PRIMARY KEY (run, sample)
);

-- One row per ingested sample and marker that a feature build read.
CREATE TABLE feature_members (
    run VARCHAR NOT NULL,  -- The feature build
    sample VARCHAR NOT NULL,  -- The matrix row that it went into
    marker VARCHAR NOT NULL,  -- The marker that it counted as
    source_sample VARCHAR NOT NULL,  -- Its name as ingested
    source_marker VARCHAR NOT NULL,  -- Its marker as ingested
    PRIMARY KEY (run, source_sample, source_marker)
);
