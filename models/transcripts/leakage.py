"""The signal that one strand leaks into the other: how much, where."""

from dataclasses import dataclass

import numpy as np

from ...transforms.tracks import spans
from ...transforms.tracks.layout import Layout
from .states import Profile

LEAST_CONTRAST = 3.0  # log2 over background; under this, leakage would not show
LEAST_LEAK = 0.3  # log2 over background, opposite the strongest genes
STRONGEST_SHARE = 0.02
LEAST_GENES = 5
QUIET_SHARE = 0.25  # of the intergenic probes: those that face least signal give the background
REACH = 4  # probe spacings within which a probe of the other strand faces this one
SPREAD = 3  # how far leakage at one place may exceed the library's usual rate
MOST_CEILING = 0.5  # the share of the other strand's signal above which no probe is silenced
LEAST_CEILING = 0.15  # the share of it that a gene-free transcript must pass, whatever the rate


@dataclass(frozen=True)
class Leakage:
    """The library's `rate`, and each probe's smoothed signal on its `own` and the `facing` strand.

    Both are what lies above the background, in multiples of it.
    """

    rate: float
    own: np.ndarray
    facing: np.ndarray

    def probes(self) -> np.ndarray:
        """Mark the probes where leakage would show, and could account for all the signal."""
        ceiling = min(SPREAD * self.rate, MOST_CEILING) * self.facing
        return (ceiling > 0.5) & (self.own <= ceiling)

    def unexplained(self, found: np.ndarray) -> np.ndarray:
        """Return the log2 height of spans of probes, less the most that could have leaked."""
        ceiling = max(SPREAD * self.rate, LEAST_CEILING)
        return np.log2(1 + spans.means(self.own - ceiling * self.facing, found).clip(0))

    def excess(self) -> np.ndarray:
        """Return by how much, in log2, leakage is expected to raise each probe's background."""
        # What this strand leaks to the other cancels in the difference, and is not taken back.
        source = (self.facing - self.own).clip(0) / (1 - min(self.rate, MOST_CEILING))
        return np.log2(1 + self.rate * source)


def measure(profile: Profile, layout: Layout, spacing: float) -> Leakage:
    """Compare the strands of a profile whose probes lie about `spacing` bases apart."""
    facing = _facing(profile, layout, spacing)
    background, silent = profile.background, profile.intergenic & profile.usable
    if silent.any() and _rate(profile.smoothed - background, facing - background, profile.genes):
        quiet = silent & (facing <= np.quantile(facing[silent], QUIET_SHARE))
        background = float(np.median(profile.smoothed[quiet]))
    own, facing = profile.smoothed - background, facing - background
    return Leakage(_rate(own, facing, profile.genes), _amount(own), _amount(facing))


def _facing(profile: Profile, layout: Layout, spacing: float) -> np.ndarray:
    """Return the other strand's smoothed signal at each probe: the background where it has none."""
    axis, chains = profile.axis, layout.spans
    facing = np.full(len(axis), profile.background)
    for (first, last), other in zip(chains, layout.facing(chains), strict=True):
        ours, theirs = (slice(*np.searchsorted(axis, span)) for span in ((first, last), other))
        if theirs.start < theirs.stop:
            mirrored = first + other[1] - 1 - axis[theirs][::-1]
            nearby = np.searchsorted(mirrored[:-1], axis[ours] - spacing / 2)
            probed = np.abs(mirrored[nearby] - axis[ours]) <= REACH * spacing
            np.copyto(facing[ours], profile.smoothed[theirs][::-1][nearby], where=probed)
    return facing


def _rate(own: np.ndarray, facing: np.ndarray, genes: np.ndarray) -> float:
    """Return the share of the strongest genes' signal that shows on the other strand.

    Heights are log2 over background. Leakage affects all genes and antisense RNA only some, so
    the rate is the median, capped at twice the lower quartile.
    """
    sense = spans.means(own, genes)
    strong = np.flatnonzero(sense > LEAST_CONTRAST)
    if len(strong) < LEAST_GENES:
        return 0.0
    most = max(2 * LEAST_GENES, int(STRONGEST_SHARE * len(genes)))
    strong = strong[np.argsort(-sense[strong])[:most]]
    medians = [(np.median(own[a:b]), np.median(facing[a:b])) for a, b in genes[strong]]
    sense, antisense = np.transpose(medians)
    if np.quantile(antisense, 0.25) < LEAST_LEAK:
        return 0.0
    quartile, median = np.quantile(
        _amount(antisense) / _amount(sense.clip(LEAST_CONTRAST)), [0.25, 0.5]
    )
    return float(min(median, 2 * quartile))


def _amount(height: np.ndarray) -> np.ndarray:
    """Return the signal above background, in multiples of the background."""
    return np.exp2(height.clip(0)) - 1
