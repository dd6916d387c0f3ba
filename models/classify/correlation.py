"""The correlation of two measures across classes."""

import math

import numpy as np
import polars as pl

from .metrics import Z

FEWEST_CLASSES = 4  # Fisher's interval needs them
_NODES = 100  # of a quadrature


def correlation(first: pl.Series, second: pl.Series) -> dict[str, float]:
    """Pearson's r with Fisher's interval and the t test's p, and Spearman's; empty if undefined."""
    size = len(first)
    if size < FEWEST_CLASSES or not (_varies(first) and _varies(second)):
        return {}
    pearson = float(np.corrcoef(first, second)[0, 1])
    slack = math.tanh(Z / math.sqrt(size - 3))
    return {
        "pearson": pearson,
        "lower": (pearson - slack) / (1 - pearson * slack),
        "upper": (pearson + slack) / (1 + pearson * slack),
        "p_value": _p_value(pearson, size),
        "spearman": float(np.corrcoef(first.rank(), second.rank())[0, 1]),
    }


def _p_value(pearson: float, size: int) -> float:
    """The t test's: with no correlation, arccos(r) has a density of sin^(size − 3).

    SciPy has this as `betainc`, which is slow to import.
    """
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    tail, whole = (
        end * weights @ np.sin(end * (nodes + 1) / 2) ** (size - 3)
        for end in (math.acos(abs(pearson)), math.pi / 2)
    )
    return float(tail / whole)


def _varies(values: pl.Series) -> bool:
    """Means of one number can differ by rounding."""
    numbers = values.to_numpy()
    return bool(np.ptp(numbers) > 1e-12 * np.abs(numbers).max())
