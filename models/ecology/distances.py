"""Bray-Curtis, Jaccard and Hellinger distances, in one pass over what samples have in common.

Each distance follows from two samples' totals and a sum over the features that both hold. Profiles
are mostly zeros, so each sample visits only the later holders of its own features.
"""

import numpy as np

from ...transforms.compiled import compiled
from ..jobs import run_jobs

DISTANCES = ("bray_curtis", "jaccard", "hellinger")
PAIRS_A_JOB = 1 << 18


def distances(abundances: np.ndarray) -> dict[str, np.ndarray]:
    """Each distance for the pairs of rows (0, 1), (0, 2) … (1, 2) …, as SciPy and R order them.

    No row may be all zeros. Identical rows are at exactly 0.
    """
    count = len(abundances)
    feature, sample = np.nonzero(abundances.T)
    value = abundances[sample, feature]
    totals = np.bincount(sample, value, count)
    root = np.sqrt(value / totals[sample])
    richness = np.bincount(sample, minlength=count)
    own = np.stack([totals, richness, np.bincount(sample, root * root, count)], axis=1)
    feature_end = np.cumsum(np.bincount(feature))[feature]
    cells = np.argsort(sample, kind="stable"), np.append(0, np.cumsum(richness)), feature_end
    holder = sample.astype(np.uint32)  # an unsigned index needs no check for wrapping
    step = max(PAIRS_A_JOB // count, 1)
    jobs = (
        (first, min(first + step, count), own, holder, value, root, *cells)
        for first in range(0, count, step)
    )
    blocks = run_jobs(_from_rows, jobs, label="Distances")
    return dict(zip(DISTANCES, np.concatenate(blocks, axis=1), strict=True))


@compiled()
def square(condensed: np.ndarray, count: int) -> np.ndarray:
    """The symmetric matrix of distances that are in the order of `distances`."""
    matrix, pair = np.zeros((count, count)), 0
    for a in range(count):
        for b in range(a + 1, count):
            matrix[a, b] = matrix[b, a] = condensed[pair]
            pair += 1
    return matrix


@compiled()
def _from_rows(
    first: int,
    last: int,
    own: np.ndarray,
    sample: np.ndarray,
    value: np.ndarray,
    root: np.ndarray,
    by_sample: np.ndarray,
    sample_start: np.ndarray,
    feature_end: np.ndarray,
) -> np.ndarray:
    """Distances × pairs, from each of the rows `first` to `last` - 1 to every later row.

    Cells above zero are sorted by feature, then sample. `own` is what a row shares with itself.
    """
    count = len(own)
    found = np.empty((3, (last - first) * (2 * count - first - last - 1) // 2))
    pair = 0
    for a in range(first, last):
        shared = np.zeros((count, 3))
        for cell in by_sample[sample_start[a] : sample_start[a + 1]]:
            later = slice(cell + 1, feature_end[cell])
            holders, values, roots = sample[later], value[later], root[later]
            own_value, own_root = value[cell], root[cell]
            for k in range(len(holders)):
                b = holders[k]
                shared[b, 0] += min(own_value, values[k])
                shared[b, 1] += 1
                shared[b, 2] += own_root * roots[k]
        for b in range(a + 1, count):
            found[0, pair] = max(1 - 2 * shared[b, 0] / (own[a, 0] + own[b, 0]), 0.0)
            found[1, pair] = 1 - shared[b, 1] / (own[a, 1] + own[b, 1] - shared[b, 1])
            found[2, pair] = np.sqrt(max(own[a, 2] + own[b, 2] - 2 * shared[b, 2], 0.0))
            pair += 1
    return found
