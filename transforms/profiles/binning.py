"""Three ways to put fractional fragment sizes into bins. A bin is [low, high), in bases."""

from dataclasses import dataclass

import numpy as np

_GRID = 0.01  # bases; sizing software reports no finer
_MOST_GRID_POINTS = 2_000_000
_SMOOTHING = 1 / 8  # of the bin width: drift that still reads as one fragment
_SEPARATION = 3 / 8  # of the bin width: modes that are closer are one fragment


@dataclass(frozen=True)
class Bins:
    """Bins in order of size, none overlapping."""

    low: np.ndarray
    high: np.ndarray

    def locate(self, sizes: np.ndarray) -> np.ndarray:
        """Each size's bin, or -1 outside them all."""
        index = np.searchsorted(self.low, sizes, side="right") - 1
        return np.where(sizes < np.append(self.high, -np.inf)[index], index, -1)


def windows(sizes: np.ndarray, width: float, offset: float) -> Bins:
    """The occupied windows of a fixed width that start at `offset`."""
    near = np.unique(np.floor((sizes - offset) / width))
    steps = np.unique(np.concatenate([near - 1, near, near + 1]))  # division may err at an edge
    bins = Bins(np.round(offset + steps * width, 9), np.round(offset + (steps + 1) * width, 9))
    occupied = np.unique(bins.locate(np.unique(sizes)))
    return Bins(bins.low[occupied], bins.high[occupied])


def rounded(sizes: np.ndarray, width: float) -> Bins:
    """Each size goes to the nearest multiple of `width`, and halves go up."""
    return windows(sizes, width, -width / 2)


def best_windows(
    sizes: np.ndarray, samples: np.ndarray, shares: np.ndarray, *, width: float, shift: float
) -> Bins:
    """Ramette's binning: of all offsets in steps of `shift`, that where samples correlate best."""
    candidates = [windows(sizes, width, offset) for offset in np.arange(0, width - 1e-9, shift)]
    scores = [_mean_correlation(samples, bins.locate(sizes), shares) for bins in candidates]
    return candidates[int(np.argmax(np.round(scores, 12)))]


def clustered(sizes: np.ndarray, width: float) -> Bins:
    """Bins of at most `width` around the sizes where peaks pile up across samples.

    Each mode of the smoothed size histogram reaches half a width each way, or to the valley before
    its neighbour. Peaks that no mode reaches get bins of their own.
    """
    step = max(_GRID, sizes.max() / _MOST_GRID_POINTS)
    reach = max(1, int(width / step / 2 - 0.5))
    counts = np.bincount(np.rint(sizes / step).astype(np.int64) + 2 * reach)
    counts = np.append(counts, np.zeros(2 * reach, np.int64))
    offsets = np.arange(-reach, reach + 1) * step
    kernel = np.rint(1e6 * np.exp(-0.5 * (offsets / (_SMOOTHING * width)) ** 2))  # exact sums
    density = np.convolve(counts, kernel, "same")

    modes = _modes(density, round(_SEPARATION * width / step))
    first, stop = modes - reach, modes + reach + 1
    for left in np.flatnonzero(stop[:-1] > first[1:]):
        between = density[modes[left] : modes[left + 1] + 1]
        valley = modes[left] + int(np.median(np.flatnonzero(between == between.min())))
        stop[left] = first[left + 1] = np.clip(valley, first[left + 1], stop[left])
    spans = [(a, b) for a, b in zip(first, stop, strict=True) if counts[a:b].any()]
    spans += _leftovers(counts, spans, 2 * reach + 1)
    low, high = (np.array(sorted(spans)).T - 2 * reach - 0.5) * step
    return Bins(np.round(low, 9), np.round(high, 9))


def _modes(density: np.ndarray, separation: int) -> np.ndarray:
    """Local maxima, less those within `separation` of a higher one."""
    inner = density[1:-1]
    maxima = np.flatnonzero((inner > density[:-2]) & (inner >= density[2:])) + 1
    shadowed, kept = np.zeros(len(density), bool), []
    for point in maxima[np.argsort(-density[maxima], kind="stable")]:
        if not shadowed[point]:
            kept.append(point)
            shadowed[max(point - separation + 1, 0) : point + separation] = True
    return np.sort(kept)


def _leftovers(
    counts: np.ndarray, spans: list[tuple[int, int]], most: int
) -> list[tuple[int, int]]:
    """Spans of at most `most` points over the occupied points that `spans` miss."""
    free = np.ones(len(counts) + 1, bool)
    free[-1] = False
    for first, stop in spans:
        free[first:stop] = False
    added = []
    for point in np.flatnonzero(free[:-1] & (counts > 0)):
        if free[point]:
            ahead = np.append(free[point : point + most], False)
            added.append((point, point + int(ahead.argmin())))
            free[slice(*added[-1])] = False
    return added


def _mean_correlation(samples: np.ndarray, bins: np.ndarray, shares: np.ndarray) -> float:
    """Mean Pearson correlation over pairs of binned profiles, from the sum of their z-scores."""
    width = bins.max() + 1
    cells, cell = np.unique(samples.astype(np.int64) * width + bins, return_inverse=True)
    (row, column), value = np.divmod(cells, width), np.bincount(cell, shares)
    mean = np.bincount(row, value) / width
    squares = np.bincount(row, value**2) - width * mean**2
    varies = squares > 1e-12
    scale = np.where(varies, 1 / np.sqrt(np.maximum(squares, 1e-12)), 0)
    total = np.bincount(column, value * scale[row], width) - (mean * scale).sum()
    profiles = varies.sum()
    return (total @ total - profiles) / max(profiles * (profiles - 1), 1)
