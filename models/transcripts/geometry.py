"""Profile geometry: the height and slope of the signal around each probe."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WINDOW = 5
HALF = WINDOW // 2
NAMES = (
    "intercept",
    *(f"height{offset:+d}" for offset in range(-HALF, HALF + 1)),
    *(f"slope{offset:+d}" for offset in range(-HALF, HALF)),
)
WIDEST_SPACING = 100  # bases; probes further apart share one expected step


def geometry(axis: np.ndarray, height: np.ndarray, chains: np.ndarray, out: np.ndarray) -> None:
    """Fill the first columns of `out`, in the order of NAMES, from the z-scores `height`.

    A step's slope is weighted by its size over the mean size of steps at that probe spacing.
    Windows do not cross the ends of `chains`: there the last probe repeats.
    """
    spacing, step = np.diff(axis, append=axis[-1]).clip(1), np.diff(height, append=0)
    step[chains[:, 1] - 1] = 0
    group = spacing.clip(max=WIDEST_SPACING)
    expected = np.bincount(group, np.abs(step)) / np.bincount(group).clip(1)
    slope = step / spacing * np.abs(step) / expected.clip(1e-12)[group]

    out[:, 0] = 1
    for first, last in chains:
        heights = np.pad(height[first:last], HALF, mode="edge")
        slopes = np.pad(slope[first:last], (HALF, HALF - 1))
        out[first:last, 1 : 1 + WINDOW] = sliding_window_view(heights, WINDOW)
        out[first:last, 1 + WINDOW : len(NAMES)] = sliding_window_view(slopes, WINDOW - 1)
