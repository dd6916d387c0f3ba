"""Variance-stabilizing normalization between arrays (Huber et al. 2002)."""

import math

import numpy as np

KEPT_SHARE = 0.95
SLICES = 5
TRIMMING_ROUNDS = 4
MOST_PROBES = 20_000  # enough for two parameters an array
MOST_STEPS = 50


def vsn(values: np.ndarray) -> np.ndarray:
    """Return asinh(a + b·values) on a log2 scale, with `a` and `b` fitted for each column.

    Rows are probes, in genome order. One array has no replicate to show how its variance
    depends on its mean, so each probe's neighbour stands in for one.
    """
    single = values.shape[1] == 1
    replicates = np.hstack([values[:-1], values[1:]]) if single else values
    complete = np.flatnonzero(np.isfinite(replicates).all(axis=1))
    chosen = replicates[complete[:: -(-len(complete) // MOST_PROBES)]]
    offset, scale = _fit_trimmed(np.ascontiguousarray(chosen.T, np.float64))
    if single:
        offset, scale = offset.mean(), scale.mean()
    stabilized = scale.astype(values.dtype) * values
    stabilized += offset
    np.arcsinh(stabilized, out=stabilized)
    stabilized /= math.log(2)
    return stabilized


def _fit_trimmed(arrays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Refit on the probes that agree best between arrays, within each slice of intensity."""
    spread = np.subtract(*np.quantile(arrays, [0.75, 0.25], axis=1))
    spread = np.where(spread > 0, spread, 1.0)
    arrays = arrays / spread[:, None]
    parameters = np.zeros((2, len(arrays)))
    kept = np.ones(arrays.shape[1], bool)
    for _ in range(TRIMMING_ROUNDS):
        parameters = _fit(arrays[:, kept], parameters)
        stabilized = np.arcsinh(_affine(arrays, parameters))
        variance = stabilized.var(axis=0)
        # The dimmest slice stays whole: it is what fixes the offsets.
        for members in np.array_split(np.argsort(stabilized.mean(axis=0)), SLICES)[1:]:
            kept[members] = variance[members] <= np.quantile(variance[members], KEPT_SHARE)
    return parameters[0], np.exp(parameters[1]) / spread


def _affine(arrays: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    return parameters[0, :, None] + np.exp(parameters[1, :, None]) * arrays


def _fit(arrays: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """Maximize the likelihood over offsets and log scales, by Gauss-Newton steps."""
    residual, gradient, curvature = _linearize(arrays, parameters)
    for _ in range(MOST_STEPS):
        step = np.linalg.lstsq(curvature, gradient)[0].reshape(2, -1)
        step /= max(1.0, np.abs(step[1]).max())
        while (trial := _linearize(arrays, parameters - step))[0] > residual + 1e-12:
            step /= 2
        parameters, gain = parameters - step, residual - trial[0]
        residual, gradient, curvature = trial
        if gain < 1e-7:
            break
    return parameters


def _linearize(arrays: np.ndarray, parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the negative log likelihood per value, its gradient and its approximate Hessian.

    Dividing the residuals by the geometric mean of the transform's slope makes the profile
    likelihood a sum of squares.
    """
    count = len(arrays)
    inner = _affine(arrays, parameters)
    scaled = inner - parameters[0, :, None]
    square = 1 + inner**2
    residual = np.arcsinh(inner)
    residual -= residual.mean(axis=0)
    squares = (residual**2).sum() + 1e-12
    log_slope = parameters[1].mean() - np.log(square).mean() / 2

    bend = inner / square
    slope_change = np.concatenate([-bend.mean(axis=1), 1 - (bend * scaled).mean(axis=1)]) / count
    change = np.vstack([np.ones_like(scaled), scaled]) / np.tile(np.sqrt(square), (2, 1))
    pull = (change * np.tile(residual, (2, 1))).sum(axis=1) / squares
    centring = np.tile(np.eye(count) - 1 / count, (2, 2))
    curvature = change @ change.T * centring / squares
    curvature += np.outer(slope_change - pull, slope_change - pull) - np.outer(pull, pull)
    return np.log(squares) / 2 - log_slope, pull - slope_change, curvature
