"""Baselines and peaks in one channel of an electropherogram."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BASELINE_SCANS = 51  # several peaks wide
SLOPE_SCANS, SLOPE_DEGREE = 15, 3  # about one peak wide
MIN_HEIGHT = 50.0  # fluorescence units: the usual threshold of sizing software
MIN_SIGMAS = 3.0  # above the noise, both as measured and once smoothed
MIN_HALF_WIDTH = 2  # scans from the top to the valley on each side


@dataclass(frozen=True)
class Peaks:
    """In order of scan."""

    scan: np.ndarray
    height: np.ndarray
    area: np.ndarray
    first: np.ndarray  # the valleys on each side
    last: np.ndarray


def subtract_baseline(signal: np.ndarray) -> np.ndarray:
    """The signal above its morphological opening, which follows all that is wider than peaks."""
    steadied = _windows(signal, 3).mean(axis=1)  # or the baseline would hug the noise's troughs
    floor = _windows(_windows(steadied, BASELINE_SCANS).min(axis=1), BASELINE_SCANS).max(axis=1)
    return np.rint(signal - floor)


def find_peaks(signal: np.ndarray) -> Peaks:
    """Peaks between the valleys of a moving cubic, if they stand clear of the noise."""
    offsets = np.arange(SLOPE_SCANS) - SLOPE_SCANS // 2
    weights = np.linalg.pinv(np.vander(offsets, SLOPE_DEGREE + 1, increasing=True))
    smooth, slope = (np.correlate(np.pad(signal, SLOPE_SCANS // 2, "edge"), w) for w in weights[:2])
    rising = slope > 1e-9
    valleys = np.flatnonzero(~rising[:-1] & rising[1:])

    level, sigma = _noise(signal)
    smooth_sigma = sigma * np.linalg.norm(weights[0])
    bounds = np.concatenate([[0], valleys, [len(signal) - 1]])
    first, last = bounds[:-1], bounds[1:]
    tops = _tops(signal, bounds)
    real = np.maximum.reduceat(smooth, first) >= level + MIN_SIGMAS * smooth_sigma
    real &= np.minimum(tops - first, last - tops) >= MIN_HALF_WIDTH
    real &= signal[tops] >= max(MIN_HEIGHT, level + MIN_SIGMAS * sigma)
    tops, first, last = tops[real], first[real], last[real]
    totals = np.cumsum(np.maximum(signal, 0))
    return Peaks(tops, signal[tops], totals[last] - totals[first], first, last)


def _noise(signal: np.ndarray) -> tuple[float, float]:
    """The level and spread of the noise, by lower quartiles, as peaks may fill half the trace."""
    sigma = np.quantile(np.abs(np.diff(signal)), 0.25) / (0.3186 * np.sqrt(2))
    quartile, median = np.quantile(signal, [0.25, 0.5])
    return min(median, quartile + 0.6745 * sigma), sigma


def _tops(signal: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """In each span, the highest scan that is no neighbour's flank; the middle one of a flat top.

    A span with no such scan gives its first.
    """
    is_summit = np.pad((signal[1:-1] >= signal[:-2]) & (signal[1:-1] >= signal[2:]), 1)
    is_summit[bounds] = False
    highest = np.maximum.reduceat(np.where(is_summit, signal, -np.inf), bounds[:-1])
    scans = np.flatnonzero(is_summit[:-1] & (signal[:-1] == highest.repeat(np.diff(bounds))))
    starts = np.searchsorted(scans, bounds)
    middle = np.append(scans, 0)[(starts[:-1] + starts[1:] - 1) // 2]
    return np.where(starts[1:] > starts[:-1], middle, bounds[:-1])


def _windows(signal: np.ndarray, width: int) -> np.ndarray:
    return sliding_window_view(np.pad(signal, width // 2, "edge"), width)
