-- One row per control clone and probe in a 0/1 matrix. The latest ingest of a cell counts.
CREATE TABLE controls (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    sample VARCHAR NOT NULL,  -- The control clone
    probe VARCHAR NOT NULL,  -- The probe
    truth TINYINT CHECK (truth IN (0, 1)),  -- 1 if the probe hybridizes; NULL if that is unknown
    PRIMARY KEY (run, sample, probe)
);

-- One row per oligonucleotide probe. The latest ingest of a name counts.
CREATE TABLE probe_sequences (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    name VARCHAR NOT NULL,  -- The probe
    sequence VARCHAR NOT NULL CHECK (sequence <> ''),  -- Upper-case IUPAC DNA
    PRIMARY KEY (run, name)
);

-- One row per known sequence: a control if a clone has its name, otherwise a reference.
-- The latest ingest of a name counts.
CREATE TABLE known_sequences (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    name VARCHAR NOT NULL,  -- The clone or reference
    sequence VARCHAR NOT NULL CHECK (sequence <> ''),  -- Upper-case IUPAC DNA, without gaps
    PRIMARY KEY (run, name)
);

-- One row per known sequence and rank of its taxonomy.
CREATE TABLE known_taxa (
    run VARCHAR NOT NULL,  -- The ingest
    dataset VARCHAR NOT NULL,  -- The dataset
    name VARCHAR NOT NULL,  -- The clone or reference
    depth INTEGER NOT NULL CHECK (depth > 0),  -- Place in its lineage, from 1
    rank VARCHAR NOT NULL,  -- Such as family or genus
    taxon VARCHAR NOT NULL,  -- The taxon's name
    PRIMARY KEY (run, name, depth)
);

-- One row per clone and probe.
CREATE TABLE calls (
    run VARCHAR NOT NULL,  -- The calling run
    sample VARCHAR NOT NULL,  -- The clone
    probe VARCHAR NOT NULL,  -- The probe
    "call" TINYINT CHECK ("call" IN (0, 1)),  -- 1 if it hybridized, 0 if not, NULL for N
    probability DOUBLE CHECK (probability BETWEEN 0 AND 1),  -- Posterior probability of 1
    intensity DOUBLE,  -- The intensity on a linear scale; negative ones were called as 0
    PRIMARY KEY (run, sample, probe)
);

-- One row per control clone and probe whose truth is known and whose spot was measured.
CREATE TABLE control_calls (
    run VARCHAR NOT NULL,  -- The calling run
    sample VARCHAR NOT NULL,  -- The control clone
    probe VARCHAR NOT NULL,  -- The probe
    truth TINYINT NOT NULL CHECK (truth IN (0, 1)),  -- From the 0/1 matrix, or else the sequences
    "call" TINYINT,  -- The call from all controls; NULL for N
    held_out_call TINYINT,  -- The call with this clone left out; NULL for N
    held_out_probability DOUBLE,  -- Probability of 1 with this clone left out
    intensity DOUBLE NOT NULL,  -- As in calls
    PRIMARY KEY (run, sample, probe)
);

-- One row per probe of a calling run.
CREATE TABLE probe_rules (
    run VARCHAR NOT NULL,  -- The calling run
    probe VARCHAR NOT NULL,  -- The probe
    position INTEGER NOT NULL,  -- Its place in the intensity file, from 0
    negatives INTEGER NOT NULL,  -- Controls that it does not match
    positives INTEGER NOT NULL,  -- Controls that it matches
    problem VARCHAR,  -- Why all its calls are N; NULL if its controls support calls
    zero_below DOUBLE,  -- Measured intensities up to this are called 0
    one_above DOUBLE,  -- Measured intensities from this up are called 1
    PRIMARY KEY (run, probe)
);

-- One row per probe and fitted parameter.
CREATE TABLE probe_parameters (
    run VARCHAR NOT NULL,  -- The calling run
    probe VARCHAR NOT NULL,  -- The probe
    parameter VARCHAR NOT NULL,  -- Such as lambda or positive_mean; the methods page lists them
    value DOUBLE NOT NULL,  -- Its value
    PRIMARY KEY (run, probe, parameter)
);

-- One row per cell of a method's confusion matrix, over all probes.
CREATE TABLE call_confusion (
    run VARCHAR NOT NULL,  -- The run of call or compare-calls
    method VARCHAR NOT NULL,  -- The calling method
    basis VARCHAR NOT NULL,  -- apparent or leave-one-out (controls), or truth (other clones)
    truth TINYINT NOT NULL CHECK (truth IN (0, 1)),  -- The true value
    "call" TINYINT,  -- The call; NULL for N
    spots BIGINT NOT NULL,  -- How many spots
    UNIQUE (run, method, basis, truth, "call")
);

-- One row per calling method and basis: its errors, and its tree against the true fingerprints'.
CREATE TABLE method_scores (
    run VARCHAR NOT NULL,  -- The run of compare-calls
    method VARCHAR NOT NULL,  -- The calling method
    basis VARCHAR NOT NULL,  -- apparent or leave-one-out (controls), or truth (other clones)
    error DOUBLE,  -- Wrong calls, as a share of calls that are not N
    uncalled DOUBLE NOT NULL,  -- N, as a share of spots
    leaves INTEGER NOT NULL,  -- Clones in each tree
    agree INTEGER NOT NULL,  -- Leaves of a maximum agreement subtree
    symdiff INTEGER NOT NULL,  -- Clades that only one of the trees has
    agd1 INTEGER NOT NULL,  -- leaves less agree
    agd DOUBLE NOT NULL,  -- agd1 plus microprint's fraction for how far the pruned leaves moved
    recommended BOOLEAN NOT NULL,  -- Whether this is the method to use, by leave-one-out
    PRIMARY KEY (run, method, basis)
);

-- One row per node of a UPGMA tree. Leaves come first, and children before their parents.
CREATE TABLE tree_nodes (
    run VARCHAR NOT NULL,  -- The clustering run
    node INTEGER NOT NULL,  -- The node's number, from 0
    parent INTEGER CHECK (parent > node),  -- NULL for the root
    sample VARCHAR,  -- The leaf's name; NULL for an inner node
    height DOUBLE NOT NULL CHECK (height >= 0),  -- Half the distance at which its children joined
    branch_length DOUBLE NOT NULL CHECK (branch_length >= 0),  -- Its parent's height less its own
    leaves INTEGER NOT NULL,  -- Leaves under it
    position INTEGER NOT NULL,  -- Place of its first leaf when the tree is drawn, from 0
    PRIMARY KEY (run, node)
);

-- One row per clone, reference or sample that a clustering run considered.
CREATE TABLE tree_leaves (
    run VARCHAR NOT NULL,  -- The clustering run
    sample VARCHAR NOT NULL,  -- The leaf's name
    role VARCHAR NOT NULL,  -- clone, control, reference or sample
    node INTEGER,  -- Its node; NULL if it has too few calls to be in the tree
    position INTEGER,  -- Its place when the tree is drawn, from 0
    group_id INTEGER,  -- Its group at the cut, from 1 for the group with most leaves
    fingerprint VARCHAR,  -- Its calls as 0, 1 and N, in the order of tree_probes
    lineage VARCHAR,  -- A known sequence's own taxonomy, joined by semicolons
    PRIMARY KEY (run, sample)
);

-- One row per probe that a clustering run used.
CREATE TABLE tree_probes (
    run VARCHAR NOT NULL,  -- The clustering run
    position INTEGER NOT NULL,  -- Its place in a fingerprint, from 0
    probe VARCHAR NOT NULL,  -- The probe
    PRIMARY KEY (run, position)
);

-- One row per group of a tree at the cut.
CREATE TABLE tree_groups (
    run VARCHAR NOT NULL,  -- The clustering run
    group_id INTEGER NOT NULL,  -- The group
    clones INTEGER NOT NULL,  -- Its clones (or samples), controls included
    known INTEGER NOT NULL,  -- Its known sequences: references and sequenced controls
    rank VARCHAR,  -- The lowest rank at which over 75% of its clones have one name
    taxon VARCHAR,  -- That name
    PRIMARY KEY (run, group_id)
);

-- One row per group and library that has clones in it.
CREATE TABLE group_counts (
    run VARCHAR NOT NULL,  -- The clustering run
    group_id INTEGER NOT NULL,  -- The group
    library VARCHAR,  -- The clones' value of the --library attribute; NULL if they have none
    clones INTEGER NOT NULL,  -- How many clones
    UNIQUE (run, group_id, library)
);

-- One row per clone in a tree, where there are known sequences to name it after.
CREATE TABLE identifications (
    run VARCHAR NOT NULL,  -- The clustering run
    sample VARCHAR NOT NULL,  -- The clone
    distance DOUBLE NOT NULL,  -- Distance to its nearest known sequences
    nearest INTEGER NOT NULL,  -- How many are at that distance
    rank VARCHAR,  -- The lowest rank that has enough support; NULL if the clone has no name
    taxon VARCHAR,  -- The clone's name: its taxon at that rank
    family VARCHAR,  -- Its family, if it is named that far
    genus VARCHAR,  -- Its genus, if it is named that far
    lineage VARCHAR,  -- Every taxon down to its name, joined by semicolons
    support DOUBLE CHECK (support BETWEEN 0 AND 1),  -- The taxon's share of the references' votes
    nearest_taxon VARCHAR,  -- The lowest taxon on which its nearest known sequences all agree
    PRIMARY KEY (run, sample)
);

-- One row per clone and nearest known sequence: the first ten by name, where more are tied.
CREATE TABLE nearest_references (
    run VARCHAR NOT NULL,  -- The clustering run
    sample VARCHAR NOT NULL,  -- The clone
    reference VARCHAR NOT NULL,  -- The known sequence
    distance DOUBLE NOT NULL,  -- Mismatches over the probes that both have called
    PRIMARY KEY (run, sample, reference)
);

-- One row per leaf of either of two compared trees.
CREATE TABLE compared_leaves (
    run VARCHAR NOT NULL,  -- The run of compare-trees
    leaf VARCHAR NOT NULL,  -- The leaf's name
    agrees BOOLEAN,  -- Whether it is in the agreement subtree; NULL if only one tree has it
    PRIMARY KEY (run, leaf)
);
