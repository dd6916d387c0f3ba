"""Matches a channel's peaks to a size standard, and sizes scans by Local Southern."""

from dataclasses import dataclass

import numpy as np

from .detection import Peaks
from .standards import CUSTOM, FEWEST_FRAGMENTS, Standard

SPARE_PEAKS = 25  # candidates beyond the standard's own number: primers, pull-up
PACE_SIGMA = 0.08  # change in log(scans per base) from one gap to the next
HEIGHT_SIGMA = 1.0  # change in log(height) from one fragment to the next
REWARD = 9.0  # for each fragment matched, against squared changes in those sigmas
LEAST_FOUND = 0.7  # share of the standard; only its ends may be missing
MOST_STRAYS = 0.2  # ladder-like peaks left unexplained, for each fragment found
MOST_RESIDUAL = 0.08  # of the span between a fragment's neighbours


@dataclass(frozen=True)
class Fit:
    sizes: np.ndarray  # of the fragments found
    scans: np.ndarray
    worst_residual: float | None
    problem: str | None  # why it must not be used


def match(peaks: Peaks, standard: Standard) -> Fit:
    """The run of consecutive fragments that lies on peaks at the steadiest pace and height."""
    tallest = np.sort(np.argsort(-peaks.height, kind="stable")[: len(standard.sizes) + SPARE_PEAKS])
    scans, heights = peaks.scan[tallest].astype(float), peaks.height[tallest]
    start, path = _best_path(scans, np.log(heights), standard.sizes)
    sizes, found = standard.sizes[start : start + len(path)], scans[path]
    if len(path) < max(FEWEST_FRAGMENTS, LEAST_FOUND * len(standard.sizes)):
        return Fit(
            sizes, found, None, f"only {len(path)} of {len(standard.sizes)} fragments were found"
        )

    spans = sizes[2:] - sizes[:-2]
    on_line = sizes[:-2] + spans * (found[1:-1] - found[:-2]) / (found[2:] - found[:-2])
    residuals = np.abs(on_line - sizes[1:-1])
    alike = np.abs(np.log(peaks.height / np.median(heights[path]))) < np.log(1.5)
    strays = alike & ~np.isin(peaks.scan, found)
    if standard.name != CUSTOM:  # a name may leave out the ends, but a list must be whole
        strays &= (peaks.scan > found[0]) & (peaks.scan < found[-1])
    problem = None
    if (residuals > MOST_RESIDUAL * spans).any():
        worst = (residuals / spans).argmax()
        problem = f"the {sizes[worst + 1]:g} fragment is {residuals[worst]:.1f} bases out of line"
    elif strays.sum() > MOST_STRAYS * len(path):
        problem = f"{strays.sum()} ladder peaks are not in the standard"
    return Fit(sizes, found, float(residuals.max()), problem)


def local_southern(scans: np.ndarray, ladder_scans: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Sizes within the ladder: the mean of two curves size = c / (mobility − m₀) + size₀.

    One passes through two fragments below a scan and one above, the other through one and two.
    """
    above = np.clip(np.searchsorted(ladder_scans, scans), 1, len(sizes) - 1)
    estimates = []
    for first in (above - 2, above - 1):
        points = np.clip(first, 0, len(sizes) - 3) + np.arange(3)[:, None]
        (t0, t1, t2), (s0, s1, s2) = ladder_scans[points], sizes[points]
        # Such a curve keeps cross-ratios, and this form also holds for points on a line.
        a, b = (scans - t0) * (t1 - t2) * (s1 - s0), (scans - t2) * (t1 - t0) * (s1 - s2)
        estimates.append((a * s2 - b * s0) / (a - b))
    return np.mean(estimates, axis=0)


def _best_path(scans: np.ndarray, levels: np.ndarray, sizes: np.ndarray) -> tuple[int, list[int]]:
    """The first fragment and the peaks of the best run, by dynamic programming on peak pairs."""
    gaps = scans[None, :] - scans[:, None]
    pace = np.log(np.where(gaps > 0, gaps, 1))
    step = np.where(
        gaps > 0, REWARD - ((levels[None, :] - levels[:, None]) / HEIGHT_SIGMA) ** 2, -np.inf
    )
    if len(scans) < 2:
        return 0, []
    turns = np.diff(np.log(np.diff(sizes)))  # the change of pace that the standard predicts

    def extended(gap: int, pairs: np.ndarray, bends: np.ndarray) -> np.ndarray:
        """Scores of runs whose gap before `gap` lies on `pairs`, less the cost of going on."""
        return scores[gap - 1].ravel()[pairs] - ((bends - turns[gap - 1]) / PACE_SIGMA) ** 2

    # Every triple of peaks in order, listed so that those which end in one pair are together.
    second, third, first = np.nonzero((gaps > 0)[:, :, None] & (gaps < 0)[:, None, :])
    pairs, bends = first * len(scans) + second, pace[second, third] - pace[first, second]
    starts = np.flatnonzero(first == 0)  # of the triples that end in one pair
    scores = [step]  # by gap: [peak before it, peak after it]
    for gap in range(1, len(turns) + 1):
        best = np.maximum.reduceat(extended(gap, pairs, bends), starts)
        scores.append(step.copy())
        scores[-1][second[starts], third[starts]] += np.maximum(best, 0)
    gap, before, after = map(int, np.unravel_index(np.argmax(scores), np.shape(scores)))
    path = [after, before]
    # A pair that scores more than its own step has extended an earlier run.
    while gap and scores[gap][path[-1], path[-2]] > step[path[-1], path[-2]]:
        ending = (second == path[-1]) & (third == path[-2])
        path.append(int(extended(gap, pairs[ending], bends[ending]).argmax()))
        gap -= 1
    return gap, path[::-1]
