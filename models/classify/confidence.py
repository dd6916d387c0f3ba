"""How far to trust a prediction: the chance that it is right, from its margin."""

from typing import NamedTuple

import numpy as np

from .array_types import Flags, Floats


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
