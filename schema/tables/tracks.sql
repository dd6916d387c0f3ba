-- One row per sample and strand that was measured along a genome.
CREATE TABLE tracks (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The array or library
    marker VARCHAR NOT NULL CHECK (marker IN ('plus', 'minus', 'unstranded')),  -- The strand, as in `samples`
    role VARCHAR NOT NULL CHECK (role IN ('rna', 'dna')),  -- dna for a genomic reference
    kind VARCHAR NOT NULL CHECK (kind IN ('probes', 'coverage')),  -- Between rows, probes say nothing and coverage is zero
    scale VARCHAR NOT NULL CHECK (scale IN ('linear', 'log')),  -- Coverage is always linear
    negated BOOLEAN NOT NULL,  -- Whether the file gave the minus strand as negative values
    checksum BIGINT NOT NULL,  -- CRC-32 of its positions and values, which tells a repeat from a conflict
    PRIMARY KEY (run, sample, marker)
);

-- One row per sample and probe, or run of equal coverage other than zero. Runs never overlap.
CREATE TABLE track_values (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The array or library
    sequence VARCHAR NOT NULL,  -- The replicon, as the file names it
    strand VARCHAR NOT NULL CHECK (strand IN ('+', '-', '.')),  -- A dot for unstranded data
    start_pos INTEGER NOT NULL CHECK (start_pos > 0),  -- First base
    end_pos INTEGER NOT NULL CHECK (end_pos >= start_pos),  -- Last base; the first, if a probe's length is unstated
    value FLOAT,  -- Intensity or depth, positive on both strands unless log; NULL for a flagged or missing probe
    copies INTEGER CHECK (copies > 0),  -- How often the probe occurs in the genome; NULL if unstated
    PRIMARY KEY (run, sample, sequence, strand, start_pos, end_pos)
);

-- One row per sample, strand and sequence that its file names.
CREATE TABLE track_sequences (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The array or library
    marker VARCHAR NOT NULL,  -- The strand, as in `tracks`
    sequence VARCHAR NOT NULL CHECK (sequence <> ''),  -- The replicon, as the file names it
    length INTEGER CHECK (length > 0),  -- In bases; NULL unless the file states it, as bigWig does
    last_pos INTEGER NOT NULL CHECK (last_pos >= 0),  -- The last base of any row, zeros included; 0 without rows
    PRIMARY KEY (run, sample, marker, sequence)
);

-- One row per sequence of an annotation. A dataset's latest annotation counts.
CREATE TABLE annotation_sequences (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sequence VARCHAR NOT NULL CHECK (sequence <> ''),  -- The replicon, as the annotation names it
    length INTEGER CHECK (length > 0),  -- In bases; NULL if unstated
    circular BOOLEAN NOT NULL,  -- As the file or --circular says, or if a gene crosses the origin
    PRIMARY KEY (run, sequence)
);

-- One row per gene of an annotation, with its gene, CDS and RNA features merged.
CREATE TABLE genes (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    gene VARCHAR NOT NULL,  -- Its locus tag, or else its ID, name or place; numbered if repeated
    name VARCHAR,  -- Its symbol, such as dnaA
    type VARCHAR NOT NULL CHECK (type IN ('CDS', 'tRNA', 'rRNA', 'ncRNA', 'pseudogene')),  -- What it encodes
    sequence VARCHAR NOT NULL,  -- The replicon
    strand VARCHAR NOT NULL CHECK (strand IN ('+', '-')),  -- The coding strand
    start_pos INTEGER NOT NULL CHECK (start_pos > 0),  -- Lowest base
    end_pos INTEGER NOT NULL CHECK (end_pos >= start_pos),  -- Highest base; past the sequence's length across the origin
    product VARCHAR,  -- What it makes, in the annotation's words
    PRIMARY KEY (run, gene)
);
