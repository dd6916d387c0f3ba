"""The first stage: learn from the annotation which probes are expressed."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...transforms.tracks import spans
from . import geometry, hmsvm, levels, regions

COST, FOLDS = 170.0, 10
SHORTEST_SEGMENT = 4  # probes
SEQUENCE_PROBES = 100
SCREENING_PROBES = 20_000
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
    height, features = _features(profile, paper=paper)
    found, label = regions.draw(
        profile.genes,
        profile.intergenic,
        profile.usable,
        profile.chains,
        longest=size if paper else SEQUENCE_PROBES,
    )
    train = partial(_train, paper=paper, cost=cost, seed=seed)
    screened = regions.screen(
        features, found, label, partial(train, most=SCREENING_PROBES), folds=folds
    )
    expressed, silent = screened.kept_spans(1), screened.kept_spans(0)
    labels = spans.cover(expressed, size)
    sequences, fitted = found[screened.kept], None
    if not paper:
        sd = _noise(profile, height)
        fitted = _fit_levels(profile, height, sd, expressed, silent)
        features[:, -1] = levels.evidence(height, sd, fitted, profile.chains)
        # Regions alone hold no boundary to learn from, so the probes between them join in.
        labels = np.where(spans.cover(found, size), labels, features[:, -1] > 0)
        trusted = profile.usable & ~spans.cover(found[~screened.kept], size)
        sequences = spans.chop(spans.runs(trusted, profile.chains), SEQUENCE_PROBES)
    weights = train(features, labels.astype(np.int8), sequences, most=TRAINING_PROBES)
    return Model(weights, fitted), screened, _decode(weights, features, profile.chains)


def label(profile: Profile, model: Model) -> np.ndarray:
    """Return every probe's state under a model that was trained on other data."""
    height, features = _features(profile, paper=model.levels is None)
    if model.levels is not None:
        sd = _noise(profile, height)
        features[:, -1] = levels.evidence(height, sd, model.levels, profile.chains)
    return _decode(model.weights, features, profile.chains)


def flip_short(states: np.ndarray, chains: np.ndarray) -> np.ndarray:
    """Give segments of under four probes their neighbours' state: expressed ones go first."""
    for state in (True, False):
        segments = spans.runs(states == state, chains)
        short = spans.lengths(segments) < SHORTEST_SEGMENT
        if not state:  # a gap at the end of a chain parts nothing
            short &= ~np.isin(segments, chains).any(axis=1)
        states = states ^ spans.cover(segments[short], len(states))
    return states


def _features(profile: Profile, *, paper: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights and the feature matrix, in which the evidence is still zero."""
    signal = profile.smoothed if paper else profile.signal
    silent = profile.intergenic & profile.usable
    centre = np.median(signal[silent]) if silent.any() and not paper else signal.mean()
    scale = signal.std() or 1.0
    features = np.zeros((len(signal), len(feature_names(paper=paper))), np.float32)
    geometry.geometry(profile.axis, (signal - centre) / scale, profile.chains, features)
    if not paper:
        features[:, -2] = (profile.smoothed - centre) / scale
    return signal - centre, features


def _noise(profile: Profile, height: np.ndarray) -> float:
    return levels.noise(height, np.vstack([profile.genes, spans.runs(profile.intergenic)]))


def _fit_levels(
    profile: Profile, height: np.ndarray, sd: float, expressed: np.ndarray, silent: np.ndarray
) -> levels.Levels:
    genic = spans.cover(profile.genes, len(height))
    start = levels.guess(
        spans.means(height, silent),
        spans.means(height, expressed),
        sd=sd,
        share=float(genic.mean()),
        length=float(spans.lengths(expressed).mean()),
    )
    return levels.fit(height, sd, start, spans.runs(profile.usable, profile.chains))


def _train(
    features: np.ndarray,
    labels: np.ndarray,
    sequences: np.ndarray,
    *,
    most: int,
    paper: bool,
    cost: float,
    seed: int,
) -> hmsvm.Weights:
    """Train as the paper does, or on about `most` probes, with both classes weighing alike."""
    losses, passes = (1.0, 1.0), PAPER_PASSES
    if not paper:
        sequences = spans.thin(sequences, most)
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
