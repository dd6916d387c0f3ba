"""What the user asked for (a recipe), and the fully stated classifiers (settings) it allows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...warehouse.messages import UserError
from .array_types import Floats, Ints
from .kernels import Kernel
from .linear import spread
from .samples import Samples

# What is tried when a parameter is not given. On a tie the earlier is taken.
SHRINKAGES = (0.4, 0.15, 0.03)
NEIGHBOURS = (1, 3, 5)
DEGREES = (2, 3)
PENALTIES = (4.0, 16.0, 1.0, 64.0, 256.0)  # over the samples' spread in the kernel's space
GAMMAS = (0.25, 1.0)  # over their spread in the features' space
WIDE_GAMMAS = (*GAMMAS, 0.0625, 4.0)  # when the kernel was asked for

# The model that each parameter belongs to, and the kernels, of which the first is implied.
_OWNERS = {
    "kernel": ("svm", ()),
    "c": ("svm", ()),
    "degree": ("svm", ("polynomial",)),
    "theta": ("svm", ("sigmoid",)),
    "gamma": ("svm", ("rbf", "polynomial", "sigmoid")),
    "k": ("knn", ()),
    "shrinkage": ("lda", ()),
}


class Selection(NamedTuple):
    columns: Ints
    name: str  # as the user would say it: "V1,V3" or "12 probes"


# Chooses features from a training fold and a seed. It must pickle: a module-level function,
# or a functools.partial of one.
Selector = Callable[[Samples, int], Selection]


@dataclass(frozen=True)
class Setting:
    transform: str
    model: str
    kernel: Kernel | None = None
    c: float | None = None
    k: int | None = None
    shrinkage: float | None = None

    def __str__(self) -> str:
        terms = {"C": self.c, **(self.kernel.parameters if self.kernel else {})}
        terms |= {"k": self.k, "shrinkage": self.shrinkage}
        stated = ", ".join(f"{name} {v:.4g}" for name, v in terms.items() if v is not None)
        name = f"{self.kernel.name} svm" if self.kernel else self.model
        return f"{name}{f' ({stated})' if stated else ''}, transform {self.transform}"


@dataclass(frozen=True)
class Recipe:
    """Whatever is "auto" or None is chosen inside each training fold, after `select`."""

    model: str = "auto"
    transform: str = "auto"
    kernel: str | None = None
    c: float | None = None
    gamma: float | None = None
    degree: int | None = None
    theta: float = 0.0
    k: int | None = None
    shrinkage: float | None = None
    linear_only: bool = False  # leave KNN and RBF out of the search
    select: Selector | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        """As a run records them."""
        return {name: value for name, value in vars(self).items() if name != "select"}

    def implied(self, *, averaged: bool = False) -> "Recipe":
        """With the model and kernel that the stated parameters belong to; refused if they clash.

        `averaged` tests are less noisy than any training sample. Only a linear model is sure to
        gain by that: the others can take them for the class with the least noise.
        """
        model, kernel = self.model, self.kernel
        for option, (owner, kernels) in _OWNERS.items():
            if getattr(self, option):
                model = owner if model == "auto" else model
                kernel = kernel or next(iter(kernels), None)
                if model != owner or (kernels and kernel not in kernels):
                    wanted = f"--kernel {' or '.join(kernels)}" if kernels else f"--model {owner}"
                    raise UserError(f"--{option} belongs to {wanted}. Leave it out, or use that.")
        return replace(self, model=model, kernel=kernel, linear_only=averaged)

    def fixed(self) -> Setting | None:
        """The one setting allowed, if nothing is left to choose."""
        if self.model == "forest":
            return Setting("none" if self.transform == "auto" else self.transform, "forest")
        if self.transform == "auto":
            return None
        if self.model == "knn":
            return Setting(self.transform, "knn", k=self.k or 1)
        if self.model == "lda" and self.shrinkage:
            return Setting(self.transform, "lda", shrinkage=self.shrinkage)
        needed = {"linear": True, "polynomial": self.degree}.get(self.kernel or "", self.gamma)
        if self.model == "svm" and self.kernel and self.c and needed:
            kernel = Kernel(self.kernel, self.gamma or 1.0, self.degree or 3, self.theta)
            return Setting(self.transform, "svm", kernel, self.c)
        return None

    def shrinkages(self) -> tuple[float, ...]:
        if self.model not in ("auto", "lda"):
            return ()
        return (self.shrinkage,) if self.shrinkage else SHRINKAGES

    def neighbours(self) -> tuple[int, ...]:
        """KNN asked for by name has the paper's k = 1."""
        if self.model == "knn":
            return (self.k or 1,)
        return NEIGHBOURS if self.model == "auto" and not self.linear_only else ()

    def kernels(self, gram: Floats) -> list[Kernel]:
        """The kernels to try on samples with these dot products."""
        if self.model not in ("auto", "svm"):
            return []
        if self.kernel == "linear" or (self.kernel is None and self.linear_only):
            return [Kernel()]
        if self.kernel == "polynomial":
            degrees = [self.degree] if self.degree else DEGREES
            return [Kernel("polynomial", self.gamma or 1.0, degree) for degree in degrees]
        if self.kernel is None:
            return [Kernel(), *(Kernel("rbf", gamma / spread(gram)) for gamma in GAMMAS)]
        unit = spread(gram) if self.kernel == "rbf" else float(gram.diagonal().mean()) or 1.0
        gammas = [self.gamma] if self.gamma else [gamma / unit for gamma in WIDE_GAMMAS]
        return [Kernel(self.kernel, gamma, theta=self.theta) for gamma in gammas]

    def penalties(self, matrix: Floats) -> list[float]:
        """The values of C to try with this kernel matrix."""
        unit = spread(matrix)
        return [self.c] if self.c else [c / unit for c in PENALTIES]
