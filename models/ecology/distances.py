"""Bray-Curtis, Jaccard and Hellinger distances, in one pass over what samples have in common.

Each distance follows from two samples' totals and a sum over the features that both hold. Profiles
are mostly zeros, so each sample visits only the later holders of its own features.
"""

import numpy as np

from ...transforms.compiled import compiled
from ..jobs import run_jobs

DISTANCES = ("bray_curtis", "jaccard", "hellinger")
COMMON = 1 / 3  # a feature in more of the samples keeps its zeros, as a vector loop is quicker
PAIRS_A_JOB = 1 << 18


def distances(abundances: np.ndarray) -> dict[str, np.ndarray]:
    """Each distance for the pairs of rows (0, 1), (0, 2) … (1, 2) …, as SciPy and R order them.

    No row may be all zeros. Identical rows are at exactly 0.
    """
    count = len(abundances)
    held = abundances.T > 0
    held[held.mean(axis=1) > COMMON] = True
    feature, sample = np.nonzero(held)
    value = abundances[sample, feature]
    totals = np.bincount(sample, value, count)
    root = np.sqrt(value / totals[sample])
    richness = np.bincount(sample, value > 0, count)
    own = np.stack([totals, richness, np.bincount(sample, root * root, count)], axis=1)
    feature_end = np.cumsum(np.bincount(feature))[feature]
    sample_start = np.append(0, np.cumsum(np.bincount(sample, minlength=count)))
    cells = np.argsort(sample, kind="stable"), sample_start, feature_end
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

    Cells are sorted by feature, then sample. `own` is what a row shares with itself.
    """
    count = len(own)
    found = np.empty((3, (last - first) * (2 * count - first - last - 1) // 2))
    pair = 0
    for a in range(first, last):
        shared = np.zeros((3, count))
        for place in range(sample_start[a], sample_start[a + 1]):
            cell = int(by_sample[place])
            if value[cell] > 0:
                later = slice(cell + 1, feature_end[cell])
                _share(shared, a, value[cell], root[cell], sample[later], value[later], root[later])
        for b in range(a + 1, count):
            found[0, pair] = max(1 - 2 * shared[0, b] / (own[a, 0] + own[b, 0]), 0.0)
            found[1, pair] = 1 - shared[1, b] / (own[a, 1] + own[b, 1] - shared[1, b])
            found[2, pair] = np.sqrt(max(own[a, 2] + own[b, 2] - 2 * shared[2, b], 0.0))
            pair += 1
    return found


@compiled()
def _share(
    shared: np.ndarray,
    a: int,
    value: float,
    root: float,
    holders: np.ndarray,
    values: np.ndarray,
    roots: np.ndarray,
) -> None:
    """Add what row `a` has in common, at one feature, with each of its later holders."""
    if len(holders) == shared.shape[1] - a - 1:
        least, both, product = shared[0, a + 1 :], shared[1, a + 1 :], shared[2, a + 1 :]
        for k in range(len(holders)):
            least[k] += min(value, values[k])
            both[k] += values[k] > 0
            product[k] += root * roots[k]
    else:
        for k in range(len(holders)):
            shared[0, holders[k]] += min(value, values[k])
            shared[1, holders[k]] += 1
            shared[2, holders[k]] += root * roots[k]
