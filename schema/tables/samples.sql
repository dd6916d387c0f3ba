-- One row per sample and marker that was run, whether or not it gave any signal.
CREATE TABLE samples (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL CHECK (sample <> ''),  -- One measured profile, array, clone or library
    marker VARCHAR NOT NULL CHECK (marker <> ''),  -- The block of features that was measured
    source_table VARCHAR NOT NULL,  -- The table that holds its data, such as peaks
    path VARCHAR NOT NULL,  -- The file that it came from
    PRIMARY KEY (run, sample, marker)
);

-- One row per sample, attribute and value that a data file states.
CREATE TABLE file_attributes (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The sample
    attribute VARCHAR NOT NULL CHECK (attribute <> ''),  -- The descriptive column or header field
    value VARCHAR NOT NULL,  -- Its value
    PRIMARY KEY (run, sample, attribute, value)
);

-- One row per attribute that `--from-names` takes from sample names.
CREATE TABLE name_patterns (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    attribute VARCHAR NOT NULL CHECK (attribute <> ''),  -- The group's name
    pattern VARCHAR NOT NULL,  -- A regular expression whose only capturing group is that one
    PRIMARY KEY (run, attribute)
);

-- One row per cell of a sample sheet.
CREATE TABLE sheet_cells (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    key_attribute VARCHAR NOT NULL,  -- The attribute that the sheet joins on; empty for sample names
    sheet_key VARCHAR NOT NULL,  -- The row's value in the key column
    attribute VARCHAR NOT NULL CHECK (attribute <> ''),  -- The column's name
    value VARCHAR,  -- The cell; NULL for a blank, which clears an earlier value
    PRIMARY KEY (run, sheet_key, attribute)
);

-- One row per cell of an ingested matrix.
CREATE TABLE measurements (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The sample
    marker VARCHAR NOT NULL,  -- The block of features
    feature VARCHAR NOT NULL,  -- The bin, taxon or probe
    position INTEGER NOT NULL CHECK (position >= 0),  -- The feature's place in the file, from 0
    value DOUBLE,  -- The cell, as in the file; NULL where an intensity is missing
    PRIMARY KEY (run, sample, marker, feature)
);
