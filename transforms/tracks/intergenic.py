"""Probes far from any gene of their strand: the first guess at what is silent."""

import numpy as np

from . import spans

MARGIN = 300  # bases left to untranslated regions
LEAST_SHARE = 0.5


def intergenic(axis: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Mark the probes more than MARGIN from the `genes`, given as half-open spans of the axis.

    In a genome so compact that this leaves under half of the probes between genes, the margin
    is halved until it does not.
    """

    def outside(margin: int) -> np.ndarray:
        return ~spans.cover(np.searchsorted(axis, genes + np.array([-margin, margin])), len(axis))

    margin, least = MARGIN, LEAST_SHARE * outside(0).sum()
    while (far := outside(margin)).sum() < least:
        margin //= 2
    return far
