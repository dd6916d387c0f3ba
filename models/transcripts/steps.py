"""Rises and falls of the signal, measured against those that occur inside genes."""

from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from ...transforms.tracks import spans

RISE, FALL = 0, 1
USUAL = 0.995  # the quantile of steps inside genes that has strength 1
LEAST_USUAL = 0.15  # log2; a smaller step means nothing, however clean the data
MOST_STRATA = 6
STRATUM_SIZE = 3000
SAMPLE_CELLS = 200_000


@dataclass(frozen=True)
class Steps:
    """A signal's running sum, and `usual[direction, width, stratum]` at each `level[width, …]`.

    A cell is one value at full resolution: a base of coverage, or a probe. The step at cell i
    is the mean of `width` cells from i on, less the mean of the `width` cells before it.
    """

    running: np.ndarray
    widths: np.ndarray
    level: np.ndarray
    usual: np.ndarray

    def strength(self, direction: int, first: int, last: int, chain: np.ndarray) -> np.ndarray:
        """Return the step that peaks at each cell, in multiples of the usual one, or zero."""
        out = np.zeros(max(last - first, 0))
        running = self.running[chain[0] : chain[1] + 1]
        sign = 1.0 if direction == RISE else -1.0
        _strength(
            running, self.widths, self.level, self.usual[direction], sign, first - chain[0], out
        )
        return out


def calibrate(signal: np.ndarray, genes: np.ndarray, widths: tuple[int, ...]) -> Steps:
    """Learn how large steps get inside expressed `genes`, at each width and level of signal.

    Transcripts seldom start or end there, so those steps show the platform's own roughness.
    """
    running = np.zeros(len(signal) + 1)
    np.cumsum(signal, out=running[1:])
    fitted = {}
    for width in widths:
        inner = genes + np.array([width, -width]) * 2
        inner = spans.thin(inner[spans.lengths(inner) > 0], SAMPLE_CELLS)
        if spans.lengths(inner).sum() >= 10 * width:
            fitted[width] = _usual(running, np.concatenate([np.arange(*s) for s in inner]), width)
    table = np.array(list(fitted.values())).reshape(-1, 3, MOST_STRATA).transpose(1, 0, 2).copy()
    return Steps(running, np.array(list(fitted), np.int64), table[0], table[1:].clip(LEAST_USUAL))


def _usual(running: np.ndarray, cells: np.ndarray, width: int) -> np.ndarray:
    """Return three rows: the level of each stratum, its usual rise and its usual fall."""
    after = (running[cells + width] - running[cells]) / width
    before = (running[cells] - running[cells - width]) / width
    level, step = np.maximum(after, before), after - before
    strata = np.array_split(np.argsort(level), np.clip(len(cells) // STRATUM_SIZE, 1, MOST_STRATA))
    rows = [(level[s].mean(), *np.quantile(step[s], [USUAL, 1 - USUAL]) * [1, -1]) for s in strata]
    return np.pad(rows, ((0, MOST_STRATA - len(rows)), (0, 0)), mode="edge").T


@compiled()
def _strength(
    running: np.ndarray,
    widths: np.ndarray,
    level: np.ndarray,
    usual: np.ndarray,
    sign: float,
    first: int,
    out: np.ndarray,
) -> None:
    for k, width in enumerate(widths):
        for i in range(max(first, width), min(first + len(out), len(running) - width)):
            step = sign * _step(running, i, width)
            here = (running[i + width] - running[i - width]) / (2 * width) + abs(step) / 2
            stratum = 0
            while stratum < MOST_STRATA - 2 and level[k, stratum + 1] < here:
                stratum += 1
            low, high = level[k, stratum], level[k, stratum + 1]
            share = min(max((here - low) / (high - low + 1e-9), 0.0), 1.0)
            strength = step / (usual[k, stratum] * (1 - share) + usual[k, stratum + 1] * share)
            if strength > out[i - first] and _is_peak(running, i, width, sign):
                out[i - first] = strength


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
