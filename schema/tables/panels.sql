-- One row per panel size that recursive elimination passed through.
CREATE TABLE panel_scores (
    run VARCHAR NOT NULL,  -- The rank-features run
    size INTEGER NOT NULL CHECK (size > 0),  -- Features in the panel, which each training fold picks itself
    accuracy DOUBLE NOT NULL CHECK (accuracy BETWEEN 0 AND 1),  -- Held-out accuracy
    lower DOUBLE NOT NULL,  -- Lower end of its 95% interval
    upper DOUBLE NOT NULL,  -- Upper end of its 95% interval
    as_good_as_best BOOLEAN NOT NULL,  -- Whether it is within a standard error of the best size
    chosen BOOLEAN NOT NULL,  -- True for the panel's size; picked from these rows, so optimistic
    PRIMARY KEY (run, size)
);

-- One row per feature that recursive elimination ranked.
CREATE TABLE feature_ranks (
    run VARCHAR NOT NULL,  -- The rank-features run
    marker VARCHAR NOT NULL,  -- The block of features
    feature VARCHAR NOT NULL,  -- The bin, taxon or probe
    rank INTEGER NOT NULL CHECK (rank > 0),  -- Its rank on all samples; 1 was eliminated last
    in_panel BOOLEAN NOT NULL,  -- Whether its rank is within the chosen size
    stability DOUBLE NOT NULL CHECK (stability BETWEEN 0 AND 1),  -- Share of training folds that rank it within that size
    median_rank DOUBLE NOT NULL,  -- Its median rank in the training folds
    best_rank INTEGER NOT NULL,  -- Its best rank in a training fold
    worst_rank INTEGER NOT NULL,  -- Its worst rank in a training fold
    PRIMARY KEY (run, marker, feature)
);

-- One row per normalization, with and without averaging, all on the same folds.
CREATE TABLE ablation_scores (
    run VARCHAR NOT NULL,  -- The ablate run
    normalization VARCHAR NOT NULL,  -- none, quantile, mean, iqr or loess
    averaged BOOLEAN NOT NULL,  -- Whether held-out replicates were averaged and classified once
    features_run VARCHAR NOT NULL,  -- The feature build with that normalization
    tests INTEGER NOT NULL CHECK (tests > 0),  -- Tests in all repeats
    accuracy DOUBLE NOT NULL CHECK (accuracy BETWEEN 0 AND 1),  -- Held-out accuracy
    lower DOUBLE NOT NULL,  -- Lower end of its 95% interval
    upper DOUBLE NOT NULL,  -- Upper end of its 95% interval
    PRIMARY KEY (run, normalization, averaged)
);

-- One row per number of library replicates and of test replicates.
CREATE TABLE replicate_scores (
    run VARCHAR NOT NULL,  -- The compare-replicates run
    library_replicates INTEGER NOT NULL CHECK (library_replicates > 0),  -- Training samples of each class
    test_replicates INTEGER NOT NULL CHECK (test_replicates > 0),  -- Samples averaged into each test
    tests INTEGER NOT NULL CHECK (tests > 0),  -- Tests in all draws
    accuracy DOUBLE NOT NULL CHECK (accuracy BETWEEN 0 AND 1),  -- Held-out accuracy, with classes weighted equally
    lower DOUBLE NOT NULL,  -- Lower end of its 95% interval
    upper DOUBLE NOT NULL,  -- Upper end of its 95% interval
    PRIMARY KEY (run, library_replicates, test_replicates)
);

-- One row per numeric attribute and class that has a value of it.
CREATE TABLE class_sensitivities (
    run VARCHAR NOT NULL,  -- The sensitivity run
    attribute VARCHAR NOT NULL,  -- The attribute
    class VARCHAR NOT NULL,  -- The class, such as an isolate
    value DOUBLE NOT NULL,  -- The attribute's mean over the class's samples
    sensitivity DOUBLE NOT NULL CHECK (sensitivity BETWEEN 0 AND 1),  -- Share of its held-out tests that were right
    lower DOUBLE NOT NULL,  -- Lower end of its 95% interval
    upper DOUBLE NOT NULL,  -- Upper end of its 95% interval
    PRIMARY KEY (run, attribute, class)
);

-- One row per numeric attribute: how the classes' sensitivities go with it.
CREATE TABLE sensitivity_correlations (
    run VARCHAR NOT NULL,  -- The sensitivity run
    attribute VARCHAR NOT NULL,  -- The attribute
    class_count INTEGER NOT NULL,  -- Classes that have a value of it
    pearson DOUBLE CHECK (pearson BETWEEN -1 AND 1),  -- Pearson's r; NULL if a side is constant, or under 4 classes
    lower DOUBLE,  -- Lower end of its 95% interval
    upper DOUBLE,  -- Upper end of its 95% interval
    p_value DOUBLE CHECK (p_value BETWEEN 0 AND 1),  -- Two-sided, against no correlation
    spearman DOUBLE CHECK (spearman BETWEEN -1 AND 1),  -- The correlation of their ranks
    PRIMARY KEY (run, attribute)
);
