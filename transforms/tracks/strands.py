"""How much of one strand's signal leaks into the other."""

import numpy as np

from . import spans

LEAST_CONTRAST = 3.0  # log2 over background; under this, leakage would not show
LEAST_LEAK = 0.3  # log2 over background, opposite the strongest genes
STRONGEST_SHARE = 0.02
LEAST_GENES = 5
LEAK_SPREAD = 3  # how far leakage at one place may exceed the library's usual rate
MOST_CEILING = 0.5


def leak_rate(height: np.ndarray, genes: np.ndarray, facing: np.ndarray) -> float:
    """Return the share of the strongest genes' signal that shows on the other strand.

    `height` is log2 over background. Leakage affects all genes and antisense RNA only some, so
    the rate is the median, capped at twice the lower quartile.
    """
    sense = spans.means(height, genes)
    strong = np.flatnonzero((sense > LEAST_CONTRAST) & (spans.lengths(facing) > 0))
    if len(strong) < LEAST_GENES:
        return 0.0
    most = max(2 * LEAST_GENES, int(STRONGEST_SHARE * len(genes)))
    strong = strong[np.argsort(-sense[strong])[:most]]
    antisense = np.array([np.median(height[first:last]) for first, last in facing[strong]])
    if np.quantile(antisense, 0.25) < LEAST_LEAK:
        return 0.0
    quartile, median = np.quantile(amount(antisense) / amount(sense[strong]), [0.25, 0.5])
    return float(min(median, 2 * quartile))


def leaky(height: np.ndarray, facing_height: np.ndarray, rate: float) -> np.ndarray:
    """Mark the probes where leakage would show, and could account for all the signal."""
    ceiling = min(LEAK_SPREAD * rate, MOST_CEILING) * amount(facing_height)
    return (ceiling > 0.5) & (amount(height) <= ceiling)


def amount(height: np.ndarray) -> np.ndarray:
    """Return the signal above background, in multiples of the background."""
    return np.exp2(height.clip(0)) - 1
