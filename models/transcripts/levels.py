"""Evidence of expression that pools neighbouring probes and saturates with level.

A linear score cannot ask much of one probe in a strong transcript and little of many probes in a
weak one. The posterior of a chain with a background and several levels can, so the HM-SVM gets
it as one more feature.
"""

from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from ...transforms.tracks import spans

LEVELS = 7
REFINEMENTS = 4
MOST_PROBES, PIECE_PROBES = 40_000, 500  # of the sample that levels are fitted to
BLOCKS = (8, 32)  # probes
CORRELATED = 1.25
GRID = 2048  # heights at which likelihoods are worked out
DECISIVE = 40  # squared SDs; no one probe counts for more
MOST_MISSED = 0.2  # the share of expressed probes at whose loss both classes weigh alike
LEVEL_CHANGE = 0.1  # how often a transcript runs straight into another, against ending


@dataclass(frozen=True)
class Levels:
    """Heights (the background's first), their shares of the probes, and the chance of an end."""

    height: np.ndarray
    share: np.ndarray
    ending: float


def noise(signal: np.ndarray, regions: np.ndarray) -> float:
    """Return the SD that independent probes would need to vary as these do within `regions`.

    One read or fragment spans many bins. So blocks of probes are compared too, and longer ones
    for as long as they vary more than independent probes would.
    """
    sd = spread(np.diff(signal))
    running = np.append(0, signal.cumsum())
    for block in BLOCKS:
        at = np.flatnonzero(spans.cover(regions - np.array([0, 2 * block - 1]), len(signal)))
        if len(at) < len(signal) / 5:  # the regions are too short to hold two blocks
            break
        between = running[at + 2 * block] - 2 * running[at + block] + running[at]
        if (longer := spread(between) / np.sqrt(block)) < CORRELATED * sd:
            break
        sd = longer
    return sd


def fit(
    height: np.ndarray, sd: float, start: Levels, stretches: np.ndarray, floor: float
) -> Levels:
    """Refine `start` by a few steps of expectation-maximization on a sample of `stretches`.

    No expressed level sinks below the `floor`.
    """
    sample = spans.thin(spans.chop(stretches, PIECE_PROBES), MOST_PROBES)
    lowest = (start.height[1] - start.height[0]) / 2  # or a level would drift into the background
    levels = start
    for _ in range(REFINEMENTS):
        _, (weight, total), ends = _posterior(height, sd, levels, sample)
        mean = (total + levels.height) / (weight + 1)
        mean[1:] = mean[1:].clip(max(mean[0] + lowest, floor))
        ending = (ends + 1) / (weight[1:].sum() + 4)
        levels = Levels(mean, (weight + 1) / (weight + 1).sum(), ending)
    return levels


def guess(smoothed: np.ndarray, sd: float, *, share: float, length: float) -> Levels:
    """Return even levels up to the top of `smoothed`, for genes of this share and mean length."""
    top = max(float(np.quantile(smoothed, 0.99)), sd / 2)
    heights = np.linspace(min(sd, top / 2), top, LEVELS)
    shares = np.append(1 - share, np.full(LEVELS, share / LEVELS))
    return Levels(np.append(0, heights), shares, 1 / max(length, 4))


def evidence(height: np.ndarray, sd: float, levels: Levels, chains: np.ndarray) -> np.ndarray:
    """Return, from -1 to 1, how far the signal at and around each probe says "expressed"."""
    silent = _posterior(height, sd, levels, chains)[0]
    odds = (levels.share[0] / (1 - levels.share[0])) ** (balance(silent) / 2)
    return 1 - 2 * silent / (silent + odds * (1 - silent))


def balance(silent: np.ndarray) -> float:
    """Return how far to weigh classes (1) rather than probes (0), given the chances of silence.

    Weighing probes makes the fewest errors, but in noisy data it does so by ignoring rare
    transcripts. So the balance grows with the share of expressed probes that it would miss.
    """
    expressed = 1 - silent
    missed = (expressed * (expressed < 0.5)).sum() / (expressed.sum() + 1)
    return min(float(missed) / MOST_MISSED, 1.0)


def spread(differences: np.ndarray) -> float:
    """Return a robust SD from differences of pairs. Ties, as between empty bins, say nothing."""
    sizes = np.abs(differences[:: len(differences) // MOST_PROBES + 1])
    sizes = sizes[sizes > 1e-6]
    return float(np.median(sizes)) / (0.6745 * np.sqrt(2)) if len(sizes) else 1e-6


def _posterior(
    height: np.ndarray, sd: float, levels: Levels, stretches: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return each probe's chance of silence, each level's weight and sum, and the count of ends."""
    silent, sums = np.ones(len(height), np.float32), np.zeros((2, len(levels.height)))
    expressed = 1 - levels.share[0]
    entry = np.append(0, levels.share[1:] / expressed)
    starting = min(levels.ending * expressed / levels.share[0], 0.25)
    grid = np.linspace(height.min(), height.max() + 1e-9, GRID)
    squares = ((grid[:, None] - levels.height) / sd) ** 2
    likelihood = np.exp(-0.5 * (squares - squares.min(axis=1, keepdims=True)).clip(max=DECISIVE))
    chain = grid, likelihood, entry, starting, levels.ending
    ends = sum(_forward_backward(height[a:b], *chain, silent[a:b], sums) for a, b in stretches)
    return silent, sums, ends


@compiled(fastmath=True)
def _forward_backward(
    height: np.ndarray,
    grid: np.ndarray,
    likelihood: np.ndarray,
    entry: np.ndarray,
    starting: float,
    ending: float,
    silent: np.ndarray,
    sums: np.ndarray,
) -> float:
    """Fill `silent`, add to the `sums` of `_posterior`, and return the expected number of ends.

    `likelihood` has a row for each height of the `grid`, and a column for each level.
    """
    size, count = len(height), len(entry)
    rows, forward = np.empty(size, np.int32), np.empty((size, count), np.float32)
    change = LEVEL_CHANGE * ending
    stay = 1 - ending - change
    state = entry * starting / (starting + ending)
    state[0] = ending / (starting + ending)
    for t in range(size):
        rows[t] = row = int((height[t] - grid[0]) / (grid[1] - grid[0]) + 0.5)
        off = state[0]
        arriving = off * starting + (1 - off) * change
        state[0] = total = (off * (1 - starting) + (1 - off) * ending) * likelihood[row, 0]
        for k in range(1, count):
            state[k] = (state[k] * stay + arriving * entry[k]) * likelihood[row, k]
            total += state[k]
        for k in range(count):
            state[k] /= total
            forward[t, k] = state[k]

    ends, ended = 0.0, 0.0
    state[:] = 1.0
    for t in range(size - 1, -1, -1):
        total, entering = 0.0, 0.0
        for k in range(count):
            total += forward[t, k] * state[k]
        ends += (1 - forward[t, 0]) * ended / total
        silent[t] = forward[t, 0] * state[0] / total
        for k in range(count):
            sums[0, k] += forward[t, k] * state[k] / total
            sums[1, k] += forward[t, k] * state[k] / total * height[t]
            state[k] *= likelihood[rows[t], k] / total
            entering += state[k] * entry[k]
        ended = ending * state[0]
        state[0] = state[0] * (1 - starting) + starting * entering
        for k in range(1, count):
            state[k] = state[k] * stay + ended + change * entering
    return ends
