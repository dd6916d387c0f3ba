-- One row per run: an ingest, a feature build or an analysis.
CREATE TABLE runs (
    run VARCHAR NOT NULL,  -- The run's name, and its folder under runs/
    run_id VARCHAR NOT NULL,  -- Unique even when a name is removed and used again
    run_order BIGINT NOT NULL CHECK (run_order > 0),  -- Order of commits
    kind VARCHAR NOT NULL,  -- The job, such as ingest-profiles, features or train
    dataset VARCHAR NOT NULL,  -- The dataset it belongs to
    created_at TIMESTAMP NOT NULL,  -- When it was committed, in UTC
    command VARCHAR NOT NULL,  -- The command line that made it
    parameters VARCHAR NOT NULL,  -- Resolved parameters, as JSON
    seed BIGINT,  -- Seed of its random choices
    versions VARCHAR NOT NULL,  -- Versions of microprint and the libraries it used, as JSON
    signature VARCHAR NOT NULL,  -- Hash of parameters, seed, inputs and code; equal runs are reused
    PRIMARY KEY (run)
);

-- One row per run and run that it was built from.
CREATE TABLE run_inputs (
    run VARCHAR NOT NULL,  -- The run that was built
    input_run VARCHAR NOT NULL,  -- The run that it read
    input_id VARCHAR NOT NULL,  -- That run's run_id
    PRIMARY KEY (run, input_run)
);

-- One row per run and file that it read.
CREATE TABLE run_files (
    run VARCHAR NOT NULL,  -- The run
    path VARCHAR NOT NULL,  -- The file, as the command named it
    sha256 VARCHAR NOT NULL,  -- SHA-256 of its bytes
    PRIMARY KEY (run, path)
);

-- One row per run and other table that it wrote.
CREATE TABLE run_tables (
    run VARCHAR NOT NULL,  -- The run
    table_name VARCHAR NOT NULL,  -- The table
    row_count BIGINT NOT NULL CHECK (row_count >= 0),  -- Rows written
    sha256 VARCHAR NOT NULL,  -- SHA-256 of the Parquet file, which `check` verifies
    PRIMARY KEY (run, table_name)
);

-- One row per run, metric and class.
CREATE TABLE metrics (
    run VARCHAR NOT NULL,  -- The run that measured it
    metric VARCHAR NOT NULL,  -- Its name; accuracy is always held-out, from 0 to 1
    class VARCHAR,  -- The class, probe or method that it describes; NULL for the overall figure
    value DOUBLE,  -- The figure; NULL where it is undefined
    lower DOUBLE,  -- Lower end of its 95% interval
    upper DOUBLE,  -- Upper end of its 95% interval
    UNIQUE (run, metric, class)
);
