"""A fitted one-against-one support vector machine."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .array_types import Floats, Ints
from .kernels import Kernel

_CELLS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Pairs:
    """The fit of every pair of classes, apart from the kernel that it was made with."""

    classes: Ints  # of each support vector
    weights: Floats  # its α in the fit against each class
    intercepts: Floats  # class × opponent

    def decisions(self, similar: Floats) -> Floats:
        """Class × opponent × sample, given the kernel of support vector × sample.

        It is positive where the class wins.
        """
        order, ends = np.argsort(self.classes, kind="stable"), np.bincount(self.classes).cumsum()
        similar, weights = similar[order], self.weights[order].T
        pulls = np.zeros((*self.intercepts.shape, similar.shape[1]))
        for own, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
            np.matmul(weights[:, start:end], similar[start:end], out=pulls[own])
        return pulls - pulls.transpose(1, 0, 2) + self.intercepts[:, :, None]

    def classify(self, similar: Floats) -> tuple[Ints, Floats]:
        """The class with most votes (ties to the lower index), and each class's least margin."""
        decisions, count = self.decisions(similar), len(self.intercepts)
        decisions[np.diag_indices(count)] = np.inf  # no class loses to itself
        draw = np.tri(count, k=-1)[:, :, None] * -np.finfo(float).tiny  # goes to the later class
        return (decisions > draw).sum(axis=1).argmax(axis=0), decisions.min(axis=1).T


@dataclass(frozen=True)
class Machine:
    kernel: Kernel
    rows: Ints  # of the support vectors among the training samples
    vectors: Floats
    pairs: Pairs
    converged: bool = True

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        cells = len(values) * max(len(self.vectors), self.pairs.intercepts.size)
        parts = np.array_split(values, 1 + cells // _CELLS_AT_ONCE)
        found = [self.pairs.classify(self.kernel.between(self.vectors, part)) for part in parts]
        return np.concatenate([each[0] for each in found]), np.vstack([each[1] for each in found])
