-- One row per run that cross-validated a classifier: what it asked, and what it held out.
CREATE TABLE evaluations (
    run VARCHAR NOT NULL,  -- The run
    dataset VARCHAR NOT NULL,  -- The dataset
    features_run VARCHAR NOT NULL,  -- The feature build that it read
    label VARCHAR NOT NULL,  -- The attribute to predict
    grouped_by VARCHAR,  -- The attributes that define groups; NULL for independent samples
    averaged_by VARCHAR,  -- The attributes by which held-out samples were averaged
    model VARCHAR NOT NULL,  -- The model asked for, such as auto
    cv VARCHAR NOT NULL CHECK (cv IN ('jackknife', 'kfold')),  -- How groups were held out
    folds INTEGER NOT NULL CHECK (folds > 1),  -- Folds in one repeat
    repeats INTEGER NOT NULL CHECK (repeats > 0),  -- Repeats of the whole split
    sample_count INTEGER NOT NULL,  -- Labelled samples used
    group_count INTEGER NOT NULL,  -- Their groups
    class_count INTEGER NOT NULL,  -- Their classes
    held_out VARCHAR NOT NULL,  -- What was held out, in words
    PRIMARY KEY (run)
);

-- One row per run and sample that it learned from, with the label and group it had then.
CREATE TABLE training_samples (
    run VARCHAR NOT NULL,  -- The run
    sample VARCHAR NOT NULL,  -- The sample
    class VARCHAR NOT NULL,  -- Its label, after --relabel
    group_name VARCHAR NOT NULL,  -- Its group; its own name if samples are independent
    PRIMARY KEY (run, sample)
);

-- One row per test: a held-out sample in one repeat, or a new sample.
CREATE TABLE predictions (
    run VARCHAR NOT NULL,  -- The run
    dataset VARCHAR NOT NULL,  -- The sample's dataset
    sample VARCHAR NOT NULL,  -- The sample; under --average-by, the value that was pooled
    kind VARCHAR NOT NULL CHECK (kind IN ('held-out', 'new')),  -- held-out or new
    repeat INTEGER,  -- The repeat, from 1; NULL for a new sample
    fold INTEGER,  -- The fold that held it out, from 1; NULL for a new sample
    actual VARCHAR,  -- Its label, if it has one
    predicted VARCHAR,  -- The predicted class; NULL for a new sample unlike the library
    runner_up VARCHAR NOT NULL,  -- The next best class; the best, if predicted is NULL
    replicates INTEGER NOT NULL CHECK (replicates > 0),  -- Samples averaged into this test
    margin DOUBLE NOT NULL,  -- The best class's lead over the next, in the run's own units
    confidence DOUBLE CHECK (confidence BETWEEN 0 AND 1),  -- Chance that a new sample's label is right
    nearest VARCHAR,  -- The library sample nearest to a new sample
    novelty DOUBLE,  -- Its distance or angle, over the limit; above 1 is unlike the library
    UNIQUE (run, sample, repeat, fold)
);

-- One row per training fold, and one for the stored model: the classifier that it settled on.
CREATE TABLE model_choices (
    run VARCHAR NOT NULL,  -- The run
    repeat INTEGER,  -- The repeat; NULL for the stored model
    fold INTEGER,  -- The fold that was held out; NULL for the stored model
    selection VARCHAR,  -- The markers or panel selected; NULL if all features were used
    transform VARCHAR NOT NULL,  -- none, hellinger, clr, presence, range or standard
    model VARCHAR NOT NULL,  -- svm, knn, lda or forest
    kernel VARCHAR,  -- The SVM's kernel
    c DOUBLE,  -- The SVM's penalty
    gamma DOUBLE,  -- The kernel's scale
    degree INTEGER,  -- The polynomial kernel's degree
    theta DOUBLE,  -- The sigmoid kernel's offset
    k INTEGER,  -- KNN's number of neighbours
    shrinkage DOUBLE,  -- LDA's shrinkage
    inner_accuracy DOUBLE,  -- Its score in the search that chose it, so optimistic; NULL if none ran
    unconverged INTEGER NOT NULL,  -- Settings passed over because a fit did not converge
    UNIQUE (run, repeat, fold)
);

-- One row per shuffle of the labels in a permutation test.
CREATE TABLE permutation_scores (
    run VARCHAR NOT NULL,  -- The run
    permutation INTEGER NOT NULL,  -- The shuffle, from 1
    accuracy DOUBLE NOT NULL CHECK (accuracy BETWEEN 0 AND 1),  -- Held-out accuracy on it
    PRIMARY KEY (run, permutation)
);

-- One row per point of a grid search. These are a landscape: the best of them is optimistic.
CREATE TABLE search_scores (
    run VARCHAR NOT NULL,  -- The tune run
    stage INTEGER NOT NULL,  -- The stage that first scored it, from 1
    log2_c DOUBLE NOT NULL,  -- log2 of the penalty
    log2_gamma DOUBLE,  -- log2 of the kernel's scale; NULL for the linear kernel
    accuracy DOUBLE CHECK (accuracy BETWEEN 0 AND 1),  -- Its score; NULL if a fit did not converge
    converged BOOLEAN NOT NULL,  -- Whether every fit converged
    best BOOLEAN NOT NULL,  -- True for the highest point; of equals, the least C, then the least gamma
    UNIQUE (run, log2_c, log2_gamma)
);

-- One row per combination of markers, model and class.
CREATE TABLE marker_scores (
    run VARCHAR NOT NULL,  -- The compare-markers run
    markers VARCHAR NOT NULL,  -- The markers, with commas between
    marker_count INTEGER NOT NULL,  -- How many they are
    model VARCHAR NOT NULL,  -- The model, tuned inside each training fold
    class VARCHAR,  -- The class; NULL for the overall figure
    accuracy DOUBLE NOT NULL CHECK (accuracy BETWEEN 0 AND 1),  -- Held-out accuracy
    lower DOUBLE NOT NULL,  -- Lower end of its 95% interval
    upper DOUBLE NOT NULL,  -- Upper end of its 95% interval
    as_good_as_best BOOLEAN NOT NULL,  -- Whether overall it is within a standard error of the best
    chosen BOOLEAN NOT NULL,  -- True for the smallest such combination and its model
    UNIQUE (run, markers, model, class)
);

-- One row per stored model. Its setting is the row of model_choices that has no fold.
CREATE TABLE models (
    run VARCHAR NOT NULL,  -- The train run
    pseudocount DOUBLE NOT NULL,  -- Added before the log under the clr transform
    margin_unit DOUBLE NOT NULL CHECK (margin_unit > 0),  -- Margins are divided by this
    confidence_intercept DOUBLE NOT NULL,  -- Log odds of being right at a margin of zero
    confidence_slope DOUBLE NOT NULL,  -- Their rise per unit of margin
    novelty_limit DOUBLE NOT NULL CHECK (novelty_limit > 0),  -- Farthest that a labelled sample may be
    PRIMARY KEY (run)
);

-- One row per class of a stored model.
CREATE TABLE model_classes (
    run VARCHAR NOT NULL,  -- The train run
    class VARCHAR NOT NULL,  -- The class
    angle_limit DOUBLE NOT NULL CHECK (angle_limit > 0),  -- Widest ordinary angle to the class, in degrees
    strength_limit DOUBLE CHECK (strength_limit > 0),  -- Strength from which a sample shows its pattern
    PRIMARY KEY (run, class)
);

-- One row per input of a stored model. The classifier sees (transformed value - centre) * scale.
CREATE TABLE model_features (
    run VARCHAR NOT NULL,  -- The train run
    position INTEGER NOT NULL CHECK (position >= 0),  -- The input's place, from 0
    marker VARCHAR,  -- The block of features; NULL for a numeric attribute
    feature VARCHAR NOT NULL,  -- The bin, taxon, probe or attribute
    fill DOUBLE NOT NULL,  -- Stands in for a missing value
    centre DOUBLE NOT NULL,  -- Subtracted after the transform
    scale DOUBLE NOT NULL,  -- Multiplies the result
    PRIMARY KEY (run, position)
);

-- One row per library sample and numeric attribute that a stored model takes as an input.
CREATE TABLE model_attributes (
    run VARCHAR NOT NULL,  -- The train run
    sample VARCHAR NOT NULL,  -- The library sample
    attribute VARCHAR NOT NULL,  -- The attribute
    value DOUBLE,  -- Its value at training; NULL if it had none
    PRIMARY KEY (run, sample, attribute)
);

-- One row per support vector of a stored SVM and class that it is a support vector against.
CREATE TABLE support_vectors (
    run VARCHAR NOT NULL,  -- The train run
    sample VARCHAR NOT NULL,  -- The library sample, whose values are in the run's feature build
    opponent VARCHAR NOT NULL,  -- The other class of the pair
    weight DOUBLE NOT NULL CHECK (weight > 0),  -- Its dual coefficient, alpha
    PRIMARY KEY (run, sample, opponent)
);

-- One row per ordered pair of classes of a stored SVM, or per class of a stored LDA.
CREATE TABLE model_intercepts (
    run VARCHAR NOT NULL,  -- The train run
    class VARCHAR NOT NULL,  -- The class that a higher score favours
    opponent VARCHAR,  -- The other class of the pair; NULL for LDA
    value DOUBLE NOT NULL,  -- The constant term of the score
    UNIQUE (run, class, opponent)
);

-- One row per class and input of a stored LDA.
CREATE TABLE model_weights (
    run VARCHAR NOT NULL,  -- The train run
    class VARCHAR NOT NULL,  -- The class
    position INTEGER NOT NULL,  -- The input's place in model_features
    weight DOUBLE NOT NULL,  -- Its coefficient in the class's score
    PRIMARY KEY (run, class, position)
);

-- One row per library sample of a stored KNN.
CREATE TABLE model_neighbours (
    run VARCHAR NOT NULL,  -- The train run
    sample VARCHAR NOT NULL,  -- The library sample, whose values are in the run's feature build
    precedence INTEGER NOT NULL,  -- Its place in a random order; the earlier sample wins a tie
    PRIMARY KEY (run, sample)
);

-- One row per node of a stored random forest.
CREATE TABLE forest_nodes (
    run VARCHAR NOT NULL,  -- The train run
    node INTEGER NOT NULL,  -- Numbered from 0 through all trees; each tree's first is its root
    tree INTEGER NOT NULL,  -- The tree, from 0
    position INTEGER NOT NULL,  -- The place in model_features of the input it splits; -1 for a leaf
    threshold DOUBLE NOT NULL,  -- Where it splits
    below INTEGER NOT NULL,  -- The next node for a value at or below the threshold
    above INTEGER NOT NULL,  -- The next node for a higher value
    class VARCHAR NOT NULL,  -- The commonest class at the node
    PRIMARY KEY (run, node)
);
