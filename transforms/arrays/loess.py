"""Cleveland's robust local regression, of degree one."""

import numpy as np

SPAN = 0.3
_ROUNDS = 4
_KNOTS = 100


def loess(x: np.ndarray, y: np.ndarray, *, span: float = SPAN) -> np.ndarray:
    """The trend of y at each x; NaN where either is. Fits at knots are joined by straight lines."""
    known = np.flatnonzero(~np.isnan(x + y))
    known = known[np.argsort(x[known])]
    trend = np.full(len(x), np.nan)
    if not len(known):
        return trend
    x, y = x[known], y[known]
    knots, width = _knots(x), min(len(x), max(int(span * len(x)), 4))
    # A knot's nearest points are the run whose two ends are about equally far from it.
    starts = np.searchsorted(x[: len(x) - width] + x[width:], 2 * knots)
    windows = [slice(start, start + width) for start in starts]
    trust = np.ones(len(x))
    for _ in range(_ROUNDS):
        fits = [_line_at(x[w] - k, y[w], trust[w]) for k, w in zip(knots, windows, strict=True)]
        trend[known] = np.interp(x, knots, fits)
        errors = np.abs(y - trend[known])
        if (limit := 6 * np.median(errors)) <= 1e-12:
            break
        trust = (1 - np.minimum(errors / limit, 1) ** 2) ** 2
    return trend


def dot(a: np.ndarray, b: np.ndarray) -> float:
    """`a @ b` for vectors, without BLAS, whose threads cost far more to wake than they save."""
    return float(np.einsum("i,i", a, b))


def _knots(x: np.ndarray) -> np.ndarray:
    """Points at even steps of rank and of value, so that dense and sparse stretches have some."""
    by_rank = np.linspace(0, len(x) - 1, _KNOTS).round().astype(int)
    by_value = np.searchsorted(x, np.linspace(x[0], x[-1], _KNOTS // 2, endpoint=False))
    return np.unique(x[np.concatenate([by_rank, by_value])])


def _line_at(x: np.ndarray, y: np.ndarray, trust: np.ndarray) -> float:
    """The height at x = 0 of a line fitted with tricube weights."""
    distance = np.abs(x) / (max(-x[0], x[-1]) or 1)
    near = 1 - distance * distance * distance
    weights = near * near * near * trust
    if not (total := weights.sum()) > 0:
        return float(np.median(y))
    centre, level = dot(weights, x) / total, dot(weights, y) / total
    leverage = weights * (x - centre)
    spread = dot(leverage, x - centre)
    return level - centre * dot(leverage, y) / spread if spread > 1e-12 * total else level
