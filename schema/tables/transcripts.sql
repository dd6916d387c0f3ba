-- One row per RNA sample and probe (or bin of coverage), at each stage of normalization.
CREATE TABLE probe_signals (
    run VARCHAR NOT NULL,  -- The transcripts run
    sample VARCHAR NOT NULL,  -- The RNA array or library
    probe INTEGER NOT NULL,  -- The probe, as in probe_profiles
    raw FLOAT,  -- log2 of the intensity as ingested, or of 1 + reads
    corrected FLOAT,  -- Linear: (RNA - background) / DNA, or reads at a common depth
    normalized FLOAT,  -- log2 after vsn, or of 1 + corrected; NULL for a missing or dim probe
    PRIMARY KEY (run, sample, probe)
);

-- One row per probe (or bin of coverage), with the samples pooled, at each stage.
CREATE TABLE probe_profiles (
    run VARCHAR NOT NULL,  -- The transcripts run
    probe INTEGER NOT NULL,  -- Its number in this run, from 5' to 3' along each strand
    sequence VARCHAR NOT NULL,  -- The replicon, by the annotation's name
    strand VARCHAR NOT NULL CHECK (strand IN ('+', '-', '.')),  -- A dot for unstranded data
    start_pos INTEGER NOT NULL CHECK (start_pos > 0),  -- First base
    end_pos INTEGER NOT NULL CHECK (end_pos >= start_pos),  -- Last base
    reference FLOAT,  -- Mean log2 DNA intensity, for one copy; NULL without DNA arrays
    raw FLOAT,  -- Mean of the samples' raw log2 values
    signal FLOAT,  -- Normalized log2 signal; NULL for a missing or dim probe
    smoothed FLOAT,  -- The signal after support vector regression
    PRIMARY KEY (run, probe)
);

-- One row per probe that has a signal, with the HM-SVM's answer.
CREATE TABLE probe_states (
    run VARCHAR NOT NULL,  -- The transcripts run
    probe INTEGER NOT NULL,  -- The probe, as in probe_profiles
    expressed BOOLEAN NOT NULL,  -- Its state, after short segments and leakage are removed
    leakage BOOLEAN NOT NULL,  -- Whether leakage from the other strand accounts for its signal
    PRIMARY KEY (run, probe)
);

-- One row per processing stage, measured on the training regions that were kept.
CREATE TABLE stage_snr (
    run VARCHAR NOT NULL,  -- The transcripts run
    stage VARCHAR NOT NULL CHECK (stage IN ('raw', 'normalized', 'smoothed')),  -- The stage
    positive_mean DOUBLE NOT NULL,  -- Mean log2 signal of the expressed regions
    background_mean DOUBLE NOT NULL,  -- Mean log2 signal of the silent regions
    sd DOUBLE NOT NULL,  -- Mean SD within regions
    snr DOUBLE,  -- The difference of the means over the SD; NULL if the SD is zero
    PRIMARY KEY (run, stage)
);

-- One row per sequence of the tracks.
CREATE TABLE sequence_matches (
    run VARCHAR NOT NULL,  -- The transcripts run
    track_sequence VARCHAR NOT NULL,  -- Its name in the tracks
    sequence VARCHAR NOT NULL,  -- Its name in the results: the annotation's, if that has it
    length INTEGER NOT NULL CHECK (length > 0),  -- In bases; the last position seen if unstated
    circular BOOLEAN NOT NULL,  -- Whether transcripts may cross its origin
    PRIMARY KEY (run, track_sequence)
);

-- One row per RNA sample of stranded data, after any --swap-strands.
CREATE TABLE strand_checks (
    run VARCHAR NOT NULL,  -- The transcripts run
    sample VARCHAR NOT NULL,  -- The RNA array or library
    sense_genes INTEGER NOT NULL,  -- Genes with more signal on their own strand
    antisense_genes INTEGER NOT NULL,  -- Genes with more signal on the other strand
    PRIMARY KEY (run, sample)
);

-- One row per region that the annotation offered for training.
CREATE TABLE training_regions (
    run VARCHAR NOT NULL,  -- The transcripts run
    region INTEGER NOT NULL,  -- Its number
    sequence VARCHAR NOT NULL,  -- The replicon
    strand VARCHAR NOT NULL,  -- The strand; a dot for unstranded data
    start_pos INTEGER NOT NULL,  -- First base
    end_pos INTEGER NOT NULL,  -- Last base; past the sequence's length across the origin
    label VARCHAR NOT NULL CHECK (label IN ('expressed', 'silent')),  -- What the annotation implies
    probes INTEGER NOT NULL,  -- How many probes it holds
    accuracy DOUBLE NOT NULL CHECK (accuracy BETWEEN 0 AND 1),  -- Share of them right when held out
    kept BOOLEAN NOT NULL,  -- Whether the final model learnt from it
    PRIMARY KEY (run, region)
);

-- One row per weight of the HM-SVM.
CREATE TABLE hmsvm_weights (
    run VARCHAR NOT NULL,  -- The transcripts run
    kind VARCHAR NOT NULL CHECK (kind IN ('emission', 'transition')),  -- What it scores
    term VARCHAR NOT NULL,  -- The feature of an expressed probe, or the pair of states
    weight DOUBLE NOT NULL,  -- What it adds to a path's score
    PRIMARY KEY (run, kind, term)
);

-- One row per level of signal behind the HM-SVM's evidence feature.
CREATE TABLE signal_levels (
    run VARCHAR NOT NULL,  -- The transcripts run
    level INTEGER NOT NULL,  -- Its number; 0 is the background
    height DOUBLE NOT NULL,  -- log2 over the median of the intergenic probes
    share DOUBLE NOT NULL,  -- Its share of the probes
    ending DOUBLE NOT NULL,  -- The chance that an expressed stretch ends at a given probe
    PRIMARY KEY (run, level)
);

-- One row per transcript.
CREATE TABLE transcripts (
    run VARCHAR NOT NULL,  -- The transcripts run
    transcript VARCHAR NOT NULL,  -- Its name, numbered along the genome
    sequence VARCHAR NOT NULL,  -- The replicon, by the annotation's name
    strand VARCHAR NOT NULL CHECK (strand IN ('+', '-', '.')),  -- A dot if unstranded and gene-free
    start_pos INTEGER NOT NULL CHECK (start_pos > 0),  -- Lowest base: the 3' end on the minus strand
    end_pos INTEGER NOT NULL CHECK (end_pos >= start_pos),  -- Highest base; past the sequence's length across the origin
    type VARCHAR NOT NULL CHECK (type IN ('operon', 'single gene', 'novel', 'antisense', 'small RNA')),  -- What it is to the annotation
    genes INTEGER NOT NULL,  -- How many genes it holds
    utr5 INTEGER CHECK (utr5 >= 0),  -- Bases before its first gene; NULL without genes
    utr3 INTEGER CHECK (utr3 >= 0),  -- Bases after its last gene; NULL without genes
    level DOUBLE NOT NULL,  -- Mean pooled signal, as log2 over the background
    PRIMARY KEY (run, transcript)
);

-- One row per transcript and gene that overlap by at least half of the shorter of the two.
CREATE TABLE transcript_genes (
    run VARCHAR NOT NULL,  -- The transcripts run
    transcript VARCHAR NOT NULL,  -- The transcript
    position INTEGER NOT NULL CHECK (position > 0),  -- The gene's place, from the 5' end
    gene VARCHAR NOT NULL,  -- The gene's identifier in the annotation
    name VARCHAR,  -- The gene's name
    PRIMARY KEY (run, transcript, position)
);

-- One row per transcript and RNA sample.
CREATE TABLE transcript_expression (
    run VARCHAR NOT NULL,  -- The transcripts run
    transcript VARCHAR NOT NULL,  -- The transcript
    sample VARCHAR NOT NULL,  -- The RNA array or library
    condition VARCHAR,  -- The sample's condition when the run was made
    expression DOUBLE,  -- log2: mean normalized intensity, or 1 + mean reads at a common depth
    PRIMARY KEY (run, transcript, sample)
);
