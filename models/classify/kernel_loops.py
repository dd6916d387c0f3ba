"""Compiled loops that turn dot products into kernel values."""

import math

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats
from .kernels import KERNELS, Terms

_POLYNOMIAL, _RBF, _SIGMOID = map(KERNELS.index, ("polynomial", "rbf", "sigmoid"))
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@compiled(fastmath={"contract"})
def to_kernel(terms: Terms, dots: Floats, norm: float, norms: Floats) -> None:
    """Overwrite one sample's dot products with its kernel values, given the squared norms."""
    kind, gamma, degree, theta = terms
    if kind == _POLYNOMIAL:
        for t in range(len(dots)):
            dots[t] = (gamma * dots[t] + 1) ** degree
    elif kind == _RBF:
        for t in range(len(dots)):
            dots[t] = _decay(gamma * (norm + norms[t] - 2 * dots[t]))
    elif kind == _SIGMOID:
        for t in range(len(dots)):
            argument = gamma * dots[t] + theta
            decay = _decay(2 * abs(argument))
            dots[t] = math.copysign((1 - decay) / (1 + decay), argument)


@compiled(inline="always")
def _decay(x: float) -> float:
    """exp(−x) in a form that vectorizes, as libm's does not: 2⁻ⁿ times a Taylor series.

    It stops at exp(−200), since subnormal numbers would slow all later arithmetic.
    """
    x = min(max(x, 0.0), 200.0)
    halvings = int(x * (1 / math.log(2)) + 0.5)
    rest, series = halvings * math.log(2) - x, 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * float(np.int64((1023 - halvings) << 52).view(np.float64))


@compiled()
def to_kernel_rows(terms: Terms, dots: Floats, row_norms: Floats, column_norms: Floats) -> None:
    for i in range(len(dots)):
        to_kernel(terms, dots[i], row_norms[i], column_norms)
