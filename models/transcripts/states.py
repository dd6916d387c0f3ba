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
PRECISION = 0.5


@dataclass(frozen=True)
class Profile:
    """One log2 signal, with what the annotation says about it.

    `axis` places probes on one ascending line, on which every chain (a strand of a sequence)
    runs from 5′ to 3′. `chains` and `genes` are spans of probes. `intergenic` marks the probes
    far from genes, and `usable` those that may be learnt from.
    """

    axis: np.ndarray
    signal: np.ndarray
    smoothed: np.ndarray
    chains: np.ndarray
    genes: np.ndarray
    intergenic: np.ndarray
    usable: np.ndarray

    @cached_property
    def background(self) -> float:
        """The median of the intergenic probes that may be learnt from."""
        silent = self.intergenic & self.usable
        return float(np.median(self.smoothed[silent] if silent.any() else self.smoothed))

    @property
    def height(self) -> np.ndarray:
        return self.signal - self.background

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
    train = partial(_train, paper=paper, cost=cost, seed=seed)
    screened = regions.screen(
        features, found, label, train, folds=folds, most=size if paper else SCREENING_PROBES
    )
    labels, sequences = spans.cover(screened.kept_spans(1), size), found[screened.kept]
    if not paper:
        # Regions alone hold no boundary, and annotated ends are not the transcripts' ends. So
        # the probes at and between the regions' edges join in, labelled by their evidence.
        cores = spans.cover(found + np.array([EDGE_PROBES, -EDGE_PROBES]), size)
        labels = np.where(cores, labels, features[:, -1] > 0)
        trusted = profile.usable & ~spans.cover(found[~screened.kept], size)
        sequences = spans.chop(spans.runs(trusted, profile.chains), SEQUENCE_PROBES)
        sequences = spans.thin(sequences, TRAINING_PROBES)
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
    features = np.zeros((len(profile.axis), len(feature_names(paper=not fitted))), np.float32)
    if fitted:
        height, scale = profile.height, profile.signal.std()
        features[:, -2] = (profile.smoothed - profile.background) / scale
        features[:, -1] = levels.evidence(height, profile.noise, fitted, profile.chains)
    else:
        height, scale = profile.smoothed - profile.smoothed.mean(), profile.smoothed.std() or 1.0
    geometry.geometry(profile.axis, height / scale, profile.chains, features)
    return features


def _fit_levels(profile: Profile) -> levels.Levels:
    start = levels.guess(
        profile.smoothed - profile.background,
        profile.noise,
        share=float(spans.cover(profile.genes, len(profile.axis)).mean()),
        length=float(spans.lengths(profile.genes).mean()),
    )
    stretches = spans.runs(profile.usable, profile.chains)
    return levels.fit(profile.height, profile.noise, start, stretches)


def _train(
    features: np.ndarray,
    labels: np.ndarray,
    sequences: np.ndarray,
    *,
    paper: bool,
    cost: float,
    seed: int,
) -> hmsvm.Weights:
    """Train as the paper does, or in a few passes with both classes weighing alike."""
    losses, passes = (1.0, 1.0), PAPER_PASSES
    if not paper:
        share = np.concatenate([labels[first:last] for first, last in sequences]).mean()
        share = float(share.clip(0.05, 0.95))
        losses, passes = (0.5 / (1 - share), 0.5 / share), PASSES
    return hmsvm.train(
        features,
        labels,
        sequences,
        cost=cost,
        precision=PRECISION if paper else 0.0,
        passes=passes,
        losses=losses,
        seed=seed,
    )


def _decode(weights: hmsvm.Weights, features: np.ndarray, chains: np.ndarray) -> np.ndarray:
    return flip_short(hmsvm.decode(weights, features, chains) == 1, chains)
