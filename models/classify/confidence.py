"""How far to trust a prediction: a calibrated confidence, and the distance from the library."""

from typing import NamedTuple

import numpy as np

from .array_types import Flags, Floats, Ints
from .kernels import distances, squared_norms
from .preparation import Preparation, prepare
from .samples import ATTRIBUTE, Samples, codes

MOST_ROWS = 1000  # library samples whose neighbours are measured, and rows of one distance block
ALLOWANCE = 1.1  # on the distance that 99% of the library is within
STRAY = 1.5  # times the usual distance of its class, past which a library sample may be a poor one


class Calibration(NamedTuple):
    """The chance that a prediction is right, as a logistic curve of its margin."""

    intercept: float
    slope: float

    def confidence(self, margins: Floats) -> Floats:
        return _logistic(self.intercept + self.slope * margins)


def calibrate(margins: Floats, right: Flags, trials: int) -> Calibration:
    """Fit the curve to held-out predictions, which stand for `trials` independent groups.

    As in Platt scaling, targets stop short of 0 and 1 by what so few trials can show. Two
    imagined dead heats keep the curve falling towards a margin of zero when no test was wrong.
    """
    unit = float(np.abs(margins).mean()) or 1.0
    hits = trials * right.mean()
    observed = np.where(right, (hits + 1) / (hits + 2), 1 / (trials - hits + 2))
    targets = np.append(observed, min(0.5, right.mean()))
    weights = np.append(np.full(len(margins), trials / len(margins)), 2.0)
    inputs = np.column_stack([np.ones(len(targets)), np.append(margins / unit, 0.0)])
    intercept, slope = _fit_logistic(inputs, targets, weights)
    if slope < 0:  # a wider margin cannot mean less confidence: margins tell nothing here
        return Calibration(_fit_logistic(inputs[:, :1], targets, weights)[0], 0.0)
    return Calibration(intercept, slope / unit)


def _logistic(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


def _fit_logistic(inputs: Floats, targets: Floats, weights: Floats) -> Floats:
    """Damped Newton steps on the weighted log loss, with a faint ridge."""
    terms, ridge = np.zeros(inputs.shape[1]), 1e-3
    for _ in range(100):
        fitted = _logistic(inputs @ terms)
        gradient = inputs.T @ (weights * (fitted - targets)) + ridge * terms
        hessian = (inputs.T * weights * fitted * (1 - fitted)) @ inputs + ridge * np.eye(len(terms))
        step = np.linalg.solve(hessian, gradient)
        terms -= step / max(1.0, np.abs(step).max())
    return terms


def novelty_limit(library: Samples) -> float:
    """The distance from the library past which a sample is unlike it.

    It comes from how far library samples lie from their nearest in another group. Those far out,
    for the library and for their class, do not count: one poor array would admit strangers.
    """
    known = _comparable(library)[1]
    rows = np.linspace(0, len(known) - 1, min(len(known), MOST_ROWS)).astype(np.int64)
    apart = _apart(known[rows], known)
    apart[library.groups[rows, None] == library.groups] = np.inf
    gaps, classes = apart.min(axis=1), codes(library.classes[rows])
    low, high = np.quantile(gaps, [0.25, 0.75])
    medians = np.array([np.median(gaps[classes == own]) for own in range(classes.max() + 1)])
    is_stray = (gaps > high + 3 * (high - low)) & (gaps > STRAY * medians[classes])
    usual = float(np.quantile(gaps[~is_stray], 0.99))
    size = float(np.sqrt(squared_norms(np.nan_to_num(known[rows])).max()))
    return ALLOWANCE * max(usual, 1e-6 * size, 1e-12)


def nearest(library: Samples, values: Floats, unbinned: Floats) -> tuple[Ints, Floats]:
    """Each sample's nearest library sample, and the distance to it.

    `unbinned` is the share of each sample, summed over markers, that no library column holds.
    """
    preparation, known = _comparable(library)
    prepared, rows, gaps = _with_gaps(preparation.apply(values), values, library), [], []
    for part in np.array_split(prepared, 1 + len(values) // MOST_ROWS):
        apart = _apart(part, known)
        rows.append(apart.argmin(axis=1))
        gaps.append(apart.min(axis=1))
    return np.concatenate(rows), np.sqrt(np.concatenate(gaps) ** 2 + unbinned)


def _comparable(library: Samples) -> tuple[Preparation, Floats]:
    """Hellinger's space for abundances, and intensities as they are, whatever the model uses.

    A model's own scaling can hide just the features in which a stranger differs.
    """
    preparation, known = prepare(library, "hellinger" if library.abundances else "none")
    preparation.scale[library.markers == ATTRIBUTE] = known[:, library.markers == ATTRIBUTE] = 0
    return preparation, _with_gaps(known, library.values, library)


def _with_gaps(prepared: Floats, values: Floats, library: Samples) -> Floats:
    """Undo the imputation of masked probes, which would make an ordinary array look foreign."""
    prepared[np.isnan(values) & (library.markers != ATTRIBUTE)] = np.nan
    return prepared


def _apart(rows: Floats, known: Floats) -> Floats:
    """Distances over the features that both samples have, scaled up to all the features."""
    if not (np.isnan(rows).any() or np.isnan(known).any()):
        return distances(rows @ known.T, squared_norms(rows), squared_norms(known))
    has, holds = (np.isfinite(each).astype(np.float64) for each in (rows, known))
    rows, known, shared = np.nan_to_num(rows), np.nan_to_num(known), has @ holds.T
    squares = np.maximum(rows**2 @ holds.T + has @ (known**2).T - 2 * rows @ known.T, 0)
    found = np.sqrt(squares * rows.shape[1] / np.maximum(shared, 1))
    return np.where(shared > 0, found, found.max())
