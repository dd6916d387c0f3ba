"""Places ends between probes, or within bins, from the share of each that a transcript covers.

A probe that half overlaps a transcript gives half its signal, which on a log scale looks like
nearly all of it. So the step is a ramp as wide as the probe, and its steepest place lies outside.
"""

import numpy as np

from ...transforms.compiled import compiled

FLANK = 2  # probes on each side of a ramp that give its two levels
LEAST_STEP = 1.0  # log2
WIDTH_SHARES = (0.01, 0.5, 1.0)  # of a probe's length: how much of it answers to an overlap
PLACES = 25  # that are tried for each end
MOST_REACH = 15  # probes


def between_probes(
    found: np.ndarray, axis: np.ndarray, signal: np.ndarray, chains: np.ndarray, length: float
) -> np.ndarray:
    """Return the spans `found` with refined ends, for probes of this `length` centred on `axis`."""
    reach = FLANK + min(int(length / np.median(np.diff(axis))), MOST_REACH)
    probes = np.searchsorted(axis, found)[..., None] + np.arange(-reach, reach)
    whole = _within(probes, chains)
    probes = probes[whole]
    return _refined(found, whole, axis[probes] + 0.5, signal[probes], length)


def within_bins(found: np.ndarray, bases: np.ndarray, chains: np.ndarray, width: int) -> np.ndarray:
    """Return the spans `found` with refined ends, for coverage that came in bins of `width`."""
    centres = found[..., None] + np.arange(-FLANK - 1, FLANK + 1) * width + width // 2
    whole = _within(centres, chains)
    centres = centres[whole]
    return _refined(found, whole, centres + width % 2 / 2, bases[centres], width)


def _within(cells: np.ndarray, chains: np.ndarray) -> np.ndarray:
    """Mark the ends whose `cells` all lie on one chain."""
    first, last = (np.searchsorted(chains.ravel(), cells[..., i], side="right") for i in (0, -1))
    return (first == last) & (first % 2 == 1)


def _refined(
    found: np.ndarray, whole: np.ndarray, centres: np.ndarray, values: np.ndarray, length: float
) -> np.ndarray:
    """Fit a ramp to each of the ends marked `whole`, with the one width that suits them best."""
    ends, values = found[whole], values.astype(np.float64)
    before, after = values[:, :FLANK].mean(axis=1), values[:, -FLANK:].mean(axis=1)
    steps = np.abs(after - before) >= LEAST_STEP
    if length < 2 or not steps.any():
        return found
    shifts = np.linspace(-length, length, PLACES)
    offsets = (centres - ends[:, None])[steps]
    fits = (
        _misfits(offsets, values[steps], before[steps], after[steps], shifts, share * length)
        for share in WIDTH_SHARES
    )
    misfit = min(fits, key=lambda each: np.median(each.min(axis=1)))
    least = misfit.min(axis=1, keepdims=True)
    variance = np.median(least) / (values.shape[1] - 3) + 1e-6
    chance = np.exp((least - misfit) / (2 * variance))
    ends[steps] += np.round(chance @ shifts / chance.sum(axis=1)).astype(np.int64)
    moved = found.copy()
    moved[whole] = ends
    return np.where(2 * np.diff(moved) >= np.diff(found), moved, found)


@compiled()
def _misfits(
    offsets: np.ndarray,
    values: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    shifts: np.ndarray,
    width: float,
) -> np.ndarray:
    """Return the squared error of each end's log2 `values` under a ramp at each of `shifts`."""
    out = np.zeros((len(values), len(shifts)))
    for end in range(len(values)):
        low, high = 2.0 ** before[end], 2.0 ** after[end]
        for k in range(len(shifts)):
            for probe in range(values.shape[1]):
                share = min(max((offsets[end, probe] - shifts[k]) / width + 0.5, 0.0), 1.0)
                out[end, k] += (values[end, probe] - np.log2(low + share * (high - low))) ** 2
    return out
