"""The first stage: learn from the annotation which probes are expressed."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...transforms.tracks import spans
from . import geometry, hmsvm, levels, regions

COST, FOLDS = 170.0, 10
SHORTEST_SEGMENT = 4  # probes
SEQUENCE_PROBES = 100
EDGE_PROBES = 2
SCREENING_PROBES = 10_000  # of each class
TRAINING_PROBES = 100_000
PASSES, PAPER_PASSES = 12, 2000
LEAST_STEPS = 12_000  # of the solver, one a sequence, however few the sequences
PRECISION = 0.5
SURELY_SILENT = -0.98  # evidence: odds of 99 to 1
RAREST_CLASS = 0.05  # a share of the probes; a rarer class weighs no more


@dataclass(frozen=True)
class Profile:
    """One log2 signal, with what the annotation says about it.

    `axis` places probes on one ascending line, on which every chain (a strand of a sequence)
    runs from 5′ to 3′. `chains` and `genes` are spans of probes. `intergenic` marks the probes
    far from genes, and `usable` those that may be learnt from. `leaked` is by how much the other
    strand, or a replicon's extra DNA, is expected to raise the background at each probe. No level
    of expression has a height under the `floor`.
    """

    axis: np.ndarray
    signal: np.ndarray
    smoothed: np.ndarray
    chains: np.ndarray
    genes: np.ndarray
    intergenic: np.ndarray
    usable: np.ndarray
    leaked: np.ndarray | float = 0.0
    floor: float = -np.inf

    @cached_property
    def background(self) -> float:
        """The median of the intergenic probes that may be learnt from."""
        silent, level = self.intergenic & self.usable, self.smoothed - self.leaked
        return float(np.median(level[silent] if silent.any() else level, overwrite_input=True))

    @property
    def height(self) -> np.ndarray:
        return self.signal - (self.background + self.leaked)

    @property
    def smoothed_height(self) -> np.ndarray:
        return self.smoothed - (self.background + self.leaked)

    @cached_property
    def noise(self) -> float:
        return levels.noise(self.signal, np.vstack([self.genes, spans.runs(self.intergenic)]))


@dataclass(frozen=True)
class Model:
    """A trained first stage. The paper's recipe has no `levels`."""

    weights: hmsvm.Weights
    levels: levels.Levels | None


def feature_names(*, paper: bool) -> tuple[str, ...]:
    return geometry.NAMES if paper else (*geometry.NAMES, "smoothed", "evidence")


def learn(
    profile: Profile, *, paper: bool = False, cost: float = COST, folds: int = FOLDS, seed: int = 0
) -> tuple[Model, regions.Regions, np.ndarray]:
    """Return a model trained on the screened regions, the regions, and every probe's state."""
    size = len(profile.axis)
    found, label = regions.draw(
        profile.genes,
        profile.intergenic,
        profile.usable,
        profile.chains,
        longest=size if paper else SEQUENCE_PROBES,
    )
    fitted = None if paper else _fit_levels(profile)
    features = features_of(profile, fitted)
    if paper:
        train = partial(hmsvm.train, cost=cost, passes=PAPER_PASSES, precision=PRECISION, seed=seed)
        screened = regions.screen(features, found, label, train, folds=folds, most=size)
        labels, sequences = spans.cover(screened.kept_spans(1), size), found[screened.kept]
    else:
        train = partial(_train_balanced, balance=1.0, passes=PASSES, cost=cost, seed=seed)
        silent = features[:, -1] < SURELY_SILENT
        screened = regions.screen(
            features, found, label, train, folds=folds, most=SCREENING_PROBES, silent=silent
        )
        labels, sequences = _with_edges(profile, screened, features[:, -1])
        balance = levels.balance((1 - features[:, -1]) / 2)
        train = partial(train, balance=balance, passes=max(PASSES, LEAST_STEPS // len(sequences)))
    weights = train(features, labels.astype(np.int8), sequences)
    return Model(weights, fitted), screened, _decode(weights, features, profile.chains)


def label(profile: Profile, model: Model) -> np.ndarray:
    """Return every probe's state under a model that was trained on other data."""
    return _decode(model.weights, features_of(profile, model.levels), profile.chains)


def flip_short(states: np.ndarray, chains: np.ndarray) -> np.ndarray:
    """Give segments of under four probes their neighbours' state: expressed ones go first."""
    for state in (True, False):
        segments = spans.runs(states == state, chains)
        short = spans.lengths(segments) < SHORTEST_SEGMENT
        if not state:  # a gap at the end of a chain parts nothing
            short &= ~np.isin(segments, chains).any(axis=1)
        states = states ^ spans.cover(segments[short], len(states))
    return states


def features_of(profile: Profile, fitted: levels.Levels | None) -> np.ndarray:
    """Return a row of features for each probe: the paper's alone if there are no levels."""
    features = np.empty((len(profile.axis), len(feature_names(paper=not fitted))), np.float32)
    if fitted:
        height, scale = profile.height, profile.signal.std()
        features[:, -2] = profile.smoothed_height / scale
        features[:, -1] = levels.evidence(height, profile.noise, fitted, profile.chains)
    else:
        height, scale = profile.smoothed - profile.smoothed.mean(), profile.smoothed.std() or 1.0
    geometry.geometry(profile.axis, height / scale, profile.chains, features)
    return features


def _fit_levels(profile: Profile) -> levels.Levels:
    start = levels.guess(
        profile.smoothed_height,
        profile.noise,
        share=float(spans.cover(profile.genes, len(profile.axis)).mean()),
        length=float(spans.lengths(profile.genes).mean()),
    )
    stretches = spans.runs(profile.usable, profile.chains)
    return levels.fit(profile.height, profile.noise, start, stretches, profile.floor)


def _with_edges(
    profile: Profile, screened: regions.Regions, evidence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return labels and training sequences that run through the kept regions and between them.

    Regions alone hold no boundary, and annotated ends are not the transcripts' ends. So the
    probes at and between the regions' edges join in, labelled by their evidence.
    """
    size = len(evidence)
    cores = spans.cover(screened.spans + np.array([EDGE_PROBES, -EDGE_PROBES]), size)
    labels = np.where(cores, spans.cover(screened.kept_spans(1), size), evidence > 0)
    trusted = profile.usable & ~spans.cover(screened.spans[~screened.kept], size)
    sequences = spans.chop(spans.runs(trusted, profile.chains), SEQUENCE_PROBES)
    return labels, spans.thin(sequences, TRAINING_PROBES)


def _train_balanced(
    features: np.ndarray,
    labels: np.ndarray,
    sequences: np.ndarray,
    *,
    balance: float,
    passes: int,
    cost: float,
    seed: int,
) -> hmsvm.Weights:
    """Train with every probe weighing alike (`balance` 0), or with both classes (1)."""
    share = np.concatenate([labels[first:last] for first, last in sequences.tolist()]).mean()
    shares = np.clip([1 - share, share], RAREST_CLASS, 1 - RAREST_CLASS)
    losses = shares**-balance / (shares ** (1 - balance)).sum()
    return hmsvm.train(
        features, labels, sequences, cost=cost, passes=passes, losses=tuple(losses), seed=seed
    )


def _decode(weights: hmsvm.Weights, features: np.ndarray, chains: np.ndarray) -> np.ndarray:
    return flip_short(hmsvm.decode(weights, features, chains) == 1, chains)
