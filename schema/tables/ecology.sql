-- One row per sample and marker: the diversity of its profile.
CREATE TABLE diversity (
    run VARCHAR NOT NULL,  -- The ecology run
    sample VARCHAR NOT NULL,  -- The sample
    marker VARCHAR NOT NULL,  -- The block of features
    richness INTEGER NOT NULL CHECK (richness >= 0),  -- Bins or taxa above zero
    shannon DOUBLE CHECK (shannon >= 0),  -- Shannon's H, with natural logarithms; NULL for an empty profile
    simpson DOUBLE CHECK (simpson BETWEEN 0 AND 1),  -- 1 less the sum of squared shares
    inverse_simpson DOUBLE,  -- 1 over the sum of squared shares
    evenness DOUBLE CHECK (evenness BETWEEN 0 AND 1),  -- Pielou's J, H / ln(richness); NULL if richness is under 2
    PRIMARY KEY (run, sample, marker)
);

-- One row per pair of samples, over all markers.
CREATE TABLE sample_distances (
    run VARCHAR NOT NULL,  -- The ecology run
    sample_a VARCHAR NOT NULL,  -- The sample whose name sorts first
    sample_b VARCHAR NOT NULL,  -- The other sample
    bray_curtis DOUBLE NOT NULL CHECK (bray_curtis BETWEEN 0 AND 1),  -- On relative abundances
    jaccard DOUBLE NOT NULL CHECK (jaccard BETWEEN 0 AND 1),  -- On presence and absence
    hellinger DOUBLE NOT NULL CHECK (hellinger >= 0),  -- Euclidean, on square roots of shares; at most the root of 2
    PRIMARY KEY (run, sample_a, sample_b)
);

-- One row per distance and principal coordinate: the first ten whose eigenvalues are positive.
CREATE TABLE pcoa_axes (
    run VARCHAR NOT NULL,  -- The ecology run
    distance VARCHAR NOT NULL,  -- bray_curtis, jaccard or hellinger
    axis INTEGER NOT NULL CHECK (axis > 0),  -- From 1, by falling eigenvalue
    eigenvalue DOUBLE NOT NULL CHECK (eigenvalue > 0),  -- The sum of its squared scores
    share DOUBLE NOT NULL,  -- The eigenvalue over the sum of all, negative ones included
    PRIMARY KEY (run, distance, axis)
);

-- One row per distance, principal coordinate and sample.
CREATE TABLE pcoa_scores (
    run VARCHAR NOT NULL,  -- The ecology run
    distance VARCHAR NOT NULL,  -- bray_curtis, jaccard or hellinger
    axis INTEGER NOT NULL CHECK (axis > 0),  -- As in pcoa_axes
    sample VARCHAR NOT NULL,  -- The sample
    score DOUBLE NOT NULL,  -- Its coordinate; the one farthest from zero on each axis is positive
    PRIMARY KEY (run, distance, axis, sample)
);
