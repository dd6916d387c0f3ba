"""Rises and falls of the signal, measured against those that occur inside genes."""

from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from ...transforms.tracks import spans

RISE, FALL = 0, 1
NOWHERE = -1
USUAL = 0.995  # the quantile of steps inside genes that has strength 1
LEAST_USUAL = 0.15  # log2; a smaller step means nothing, however clean the data
MOST_STRATA = 6
STRATUM_SIZE = 3000
SAMPLE_CELLS = 200_000


@dataclass(frozen=True)
class Peaks:
    """The steps found in some `count` ranges, in order: each one's range, cell and strength."""

    count: int
    row: np.ndarray
    cell: np.ndarray
    strength: np.ndarray

    def only(self, kept: np.ndarray) -> "Peaks":
        return Peaks(self.count, self.row[kept], self.cell[kept], self.strength[kept])

    def best(self, weight: np.ndarray | float = 1.0) -> np.ndarray:
        """Return the cell of each range's strongest step, by `weight`: NOWHERE if it has none."""
        order = np.lexsort((-self.strength * weight, self.row))
        rows, firsts = np.unique(self.row, return_index=True)
        cells = np.full(self.count, NOWHERE)
        cells[rows] = self.cell[order[firsts]]
        return cells


@dataclass(frozen=True)
class Steps:
    """A signal, and its `usual[direction, width, stratum]` step at each `level[width, stratum]`.

    A cell is one value at full resolution: a base of coverage, or a probe. The step at cell i
    is the mean of `width` cells from i on, less the mean of the `width` cells before it. Its
    strength is its size over the usual one, at the width where that is greatest.
    """

    signal: np.ndarray
    widths: np.ndarray
    level: np.ndarray
    usual: np.ndarray

    def peaks(
        self,
        direction: np.ndarray | int,
        ranges: np.ndarray,
        chains: np.ndarray,
        least: np.ndarray | float,
    ) -> Peaks:
        """Return the steps of at least that strength in each range, which has a row of `chains`."""
        starts = np.append(0, spans.lengths(ranges).clip(0).cumsum())
        out = np.zeros(starts[-1], np.float32)
        direction, least = np.full(len(ranges), direction), np.full(len(ranges), least, float)
        searches = np.column_stack([direction, ranges, chains, starts[:-1]])
        _strengths(self.signal, self.widths, self.level, self.usual, searches, least, out)
        found = np.flatnonzero(out)
        row = np.searchsorted(starts, found, side="right") - 1
        return Peaks(len(ranges), row, ranges[row, 0] + found - starts[row], out[found])


def calibrate(signal: np.ndarray, genes: np.ndarray, widths: tuple[int, ...]) -> Steps:
    """Learn how large steps get inside expressed `genes`, at each width and level of signal.

    Transcripts seldom start or end there, so those steps show the platform's own roughness.
    """
    fitted = {}
    for width in widths:
        inner = genes + np.array([width, -width]) * 2
        inner = spans.thin(inner[spans.lengths(inner) > 0], SAMPLE_CELLS)
        if spans.lengths(inner).sum() >= 10 * width:
            fitted[width] = _usual(signal, inner, width)
    table = np.array(list(fitted.values())).reshape(-1, 3, MOST_STRATA).transpose(1, 0, 2).copy()
    return Steps(signal, np.array(list(fitted), np.int64), table[0], table[1:].clip(LEAST_USUAL))


def _usual(signal: np.ndarray, inner: np.ndarray, width: int) -> np.ndarray:
    """Return three rows: the level of each stratum, its usual rise and its usual fall."""
    sums = [
        signal[first - width - 1 : last + width - 1].cumsum(dtype=float) for first, last in inner
    ]
    means = [(running[width:] - running[:-width]) / width for running in sums]
    before = np.concatenate([each[:-width] for each in means])
    after = np.concatenate([each[width:] for each in means])
    level, step = np.maximum(after, before), after - before
    strata = np.array_split(np.argsort(level), np.clip(len(step) // STRATUM_SIZE, 1, MOST_STRATA))
    rows = [(level[s].mean(), *np.quantile(step[s], [USUAL, 1 - USUAL]) * [1, -1]) for s in strata]
    return np.pad(rows, ((0, MOST_STRATA - len(rows)), (0, 0)), mode="edge").T


@compiled()
def _strengths(
    signal: np.ndarray,
    widths: np.ndarray,
    level: np.ndarray,
    usual: np.ndarray,
    searches: np.ndarray,
    least: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the strength of each step that peaks in a search's range, from its place in `out`."""
    for search in range(len(searches)):
        direction, first, last, chain_first, chain_last, place = searches[search]
        sign = 1.0 if direction == RISE else -1.0
        for k, width in enumerate(widths):
            origin, stop = max(first - 2 * width, chain_first), min(last + 2 * width, chain_last)
            running = np.zeros(max(stop - origin, 0) + 1)
            for i in range(stop - origin):
                running[i + 1] = running[i] + signal[origin + i]
            for i in range(max(first - origin, width), min(last - origin, len(running) - width)):
                step = sign * _step(running, i, width)
                if step < least[search] * LEAST_USUAL:
                    continue
                here = (running[i + width] - running[i - width]) / (2 * width) + abs(step) / 2
                strength = step / _interpolate(here, level[k], usual[direction, k])
                at = place + origin + i - first
                if strength >= max(least[search], out[at]) and _is_peak(running, i, width, sign):
                    out[at] = strength


@compiled()
def _interpolate(here: float, level: np.ndarray, usual: np.ndarray) -> float:
    """Return the usual step at the level `here`, between those of the nearest strata."""
    stratum = 0
    while stratum < MOST_STRATA - 2 and level[stratum + 1] < here:
        stratum += 1
    low, high = level[stratum], level[stratum + 1]
    share = min(max((here - low) / (high - low + 1e-9), 0.0), 1.0)
    return usual[stratum] * (1 - share) + usual[stratum + 1] * share


@compiled()
def _step(running: np.ndarray, cell: int, width: int) -> float:
    return (running[cell + width] - 2 * running[cell] + running[cell - width]) / width


@compiled()
def _is_peak(running: np.ndarray, cell: int, width: int, sign: float) -> bool:
    """Tell a step from the shoulder of a larger one nearby."""
    step = sign * _step(running, cell, width)
    for distance in range(1, width // 2 + 2):
        for other in (cell - distance, cell + distance):
            if width <= other < len(running) - width and sign * _step(running, other, width) > step:
                return False
    return True
