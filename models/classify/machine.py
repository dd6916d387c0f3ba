"""A fitted one-against-one support vector machine."""

from dataclasses import dataclass

import numpy as np

from .array_types import Floats, Ints
from .kernels import Kernel

_CELLS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Machine:
    """A fitted SVM. `weights[s, c]` is α of support vector `s` in the fit against class `c`."""

    kernel: Kernel
    rows: Ints  # of the support vectors among the training samples
    vectors: Floats
    classes: Ints
    weights: Floats
    intercepts: Floats  # class × opponent
    converged: bool = True

    def decisions(self, values: Floats) -> Floats:
        """Sample × class × opponent: positive where the class wins."""
        similar = self.kernel.between(values, self.vectors)
        pulls = np.stack(
            [
                similar[:, self.classes == own] @ self.weights[self.classes == own]
                for own in range(len(self.intercepts))
            ],
            axis=1,
        )
        return pulls - pulls.transpose(0, 2, 1) + self.intercepts

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        """The class with most votes (ties to the lower index), and each class's least margin."""
        count = len(self.intercepts)
        votes, margins = np.empty((2, len(values), count))
        step = max(1, _CELLS_AT_ONCE // max(len(self.vectors), count * count))
        for start in range(0, len(values), step):
            decisions = self.decisions(values[start : start + step])
            wins = (decisions > 0) | ((decisions == 0) & np.tri(count, k=-1, dtype=bool))
            votes[start : start + step] = wins.sum(axis=2)
            margins[start : start + step] = decisions.min(
                axis=2, where=~np.eye(count, dtype=bool), initial=np.inf
            )
        return votes.argmax(axis=1), margins
