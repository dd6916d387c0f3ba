"""The paper's four kernels, all computed from dot products."""

from dataclasses import dataclass

from .array_types import Floats
from .linear import squared_norms

KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
Terms = tuple[int, float, int, float]  # a kernel as compiled code takes it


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
        if self.name == "linear":
            return dots
        return self._of_dots(dots, squared_norms(rows), squared_norms(columns))

    def of_gram(self, gram: Floats) -> Floats:
        """The kernel matrix of the samples whose dot products are `gram`."""
        norms = gram.diagonal().copy()
        return gram if self.name == "linear" else self._of_dots(gram.copy(), norms, norms)

    def _of_dots(self, dots: Floats, row_norms: Floats, column_norms: Floats) -> Floats:
        from .kernel_loops import to_kernel_rows  # a stored linear model need not wait for numba

        to_kernel_rows(self.terms, dots, row_norms, column_norms)
        return dots
