"""The paper's four kernels, all computed from dot products."""

import math
from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats

KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
Terms = tuple[int, float, int, float]  # a kernel as compiled code takes it
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@dataclass(frozen=True)
class Kernel:
    """x·y, (γ x·y + 1)^degree, exp(−γ‖x − y‖²) or tanh(γ x·y + theta)."""

    name: str = "linear"
    gamma: float = 1.0
    degree: int = 3
    theta: float = 0.0

    @property
    def convex(self) -> bool:
        """Whether the SVM has one optimum, so that the solver's start cannot matter."""
        return self.name != "sigmoid"

    @property
    def parameters(self) -> dict[str, float]:
        """Those that this kernel uses."""
        used = {"polynomial": ("gamma", "degree"), "rbf": ("gamma",), "sigmoid": ("gamma", "theta")}
        return {name: getattr(self, name) for name in used.get(self.name, ())}

    @property
    def terms(self) -> Terms:
        return KERNELS.index(self.name), float(self.gamma), int(self.degree), float(self.theta)

    def between(self, rows: Floats, columns: Floats) -> Floats:
        """The kernel of each of `rows` with each of `columns`."""
        dots = rows @ columns.T
        _to_kernel_rows(self.terms, dots, squared_norms(rows), squared_norms(columns))
        return dots

    def of_gram(self, gram: Floats) -> Floats:
        """The kernel matrix of the samples whose dot products are `gram`."""
        dots, norms = gram.copy(), gram.diagonal().copy()
        _to_kernel_rows(self.terms, dots, norms, norms)
        return dots


@compiled(fastmath={"contract"})
def to_kernel(terms: Terms, dots: Floats, norm: float, norms: Floats) -> None:
    """Overwrite one sample's dot products with its kernel values, given the squared norms."""
    kind, gamma, degree, theta = terms
    if kind == 1:
        for t in range(len(dots)):
            dots[t] = (gamma * dots[t] + 1) ** degree
    elif kind == 2:
        for t in range(len(dots)):
            dots[t] = _decay(gamma * (norm + norms[t] - 2 * dots[t]))
    elif kind == 3:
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
def _to_kernel_rows(terms: Terms, dots: Floats, row_norms: Floats, column_norms: Floats) -> None:
    for i in range(len(dots)):
        to_kernel(terms, dots[i], row_norms[i], column_norms)


def squared_norms(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values)


def distances(dots: Floats, row_norms: Floats, column_norms: Floats) -> Floats:
    """Overwrite dot products with Euclidean distances, given the squared norms."""
    dots *= -2
    dots += row_norms[:, None]
    dots += column_norms
    return np.sqrt(np.maximum(dots, 0, out=dots), out=dots)


def spread(matrix: Floats) -> float:
    """Mean squared distance from the centroid in a kernel's space; 1 if the samples coincide."""
    size = float(matrix.diagonal().mean())
    variance = abs(size - float(matrix.mean()))
    return variance if variance > 1e-12 * abs(size) else 1.0
