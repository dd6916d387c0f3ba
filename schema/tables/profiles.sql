-- One row per sized peak of a sample. Ladder peaks are not stored.
CREATE TABLE peaks (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The sample
    marker VARCHAR NOT NULL,  -- As given by --marker or the file; otherwise the dye, or `profile`
    dye VARCHAR,  -- B, G, Y, R, O or P, or as the file names it; NULL if it does not
    peak INTEGER NOT NULL CHECK (peak > 0),  -- Its place among the sample's peaks of this marker
    size DOUBLE NOT NULL CHECK (size > 0),  -- Fragment length in bases
    height DOUBLE CHECK (height >= 0),  -- Peak height in fluorescence units
    area DOUBLE CHECK (area >= 0),  -- Peak area, in the file's unit
    PRIMARY KEY (run, sample, marker, peak)
);

-- One row per sample, marker and dye that was read for peaks, whether or not it had any.
CREATE TABLE sample_dyes (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The sample
    marker VARCHAR NOT NULL,  -- The marker
    dye VARCHAR,  -- As in `peaks`
    sized BOOLEAN NOT NULL,  -- False if the sample had many peaks and none was given a size
    UNIQUE (run, sample, marker, dye)
);

-- One row per block of a profile matrix: a marker, or one dye of a marker that has several.
CREATE TABLE profile_blocks (
    run VARCHAR NOT NULL,  -- The feature build
    marker VARCHAR NOT NULL,  -- The block's name in `features`
    member_marker VARCHAR NOT NULL,  -- Its marker in `feature_members`
    part VARCHAR NOT NULL,  -- The dye that it holds; empty if the files name none
    source_table VARCHAR NOT NULL,  -- peaks or measurements
    PRIMARY KEY (run, marker)
);

-- One row per sample and block: how much of its signal the features keep.
CREATE TABLE profile_quality (
    run VARCHAR NOT NULL,  -- The feature build
    sample VARCHAR NOT NULL,  -- The sample
    marker VARCHAR NOT NULL,  -- The block
    peaks_read INTEGER NOT NULL,  -- Peaks, or cells above zero, as ingested
    peaks_kept INTEGER NOT NULL,  -- Those left by the size range and the noise filters
    signal_read DOUBLE NOT NULL,  -- Total height or area as ingested
    signal_kept DOUBLE NOT NULL,  -- Total of the peaks kept, which divides each feature
    outside_share DOUBLE NOT NULL CHECK (outside_share BETWEEN 0 AND 1),  -- Share of that in no stored bin
    exclusion VARCHAR,  -- Why the sample is not in the matrix; NULL if it is
    PRIMARY KEY (run, sample, marker)
);

-- One row per raw trace: how well its ladder fitted, and whether it saturated the detector.
CREATE TABLE trace_quality (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The trace's file name
    channels VARCHAR NOT NULL CHECK (channels IN ('analysed', 'raw')),  -- The channels that were read
    standard VARCHAR,  -- The size standard
    ladder_dye VARCHAR,  -- The dye that holds it
    fragments_expected INTEGER,  -- Fragments in the standard
    fragments_found INTEGER,  -- Those matched to peaks
    min_size DOUBLE,  -- The shortest of those; smaller peaks are not sized
    max_size DOUBLE,  -- The longest of those; larger peaks are not sized
    worst_residual DOUBLE,  -- Largest gap, in bases, between a fragment's size and the line through its neighbours
    unsized_peaks INTEGER,  -- Sample peaks outside the ladder's range
    saturated_peaks INTEGER,  -- Sized peaks that touch an off-scale scan, whose heights are too low
    problem VARCHAR,  -- Why the trace was not sized; NULL if it was
    PRIMARY KEY (run, sample)
);
