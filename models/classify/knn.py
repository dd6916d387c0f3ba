"""K nearest neighbours, by Euclidean distance, with ties broken at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .array_types import Floats, Ints
from .linear import squared_norms

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Neighbours:
    """A library to look samples up in. Ties go to the earlier vector, so its order is random."""

    k: int
    rows: Ints  # of the vectors among the training samples
    vectors: Floats
    classes: Ints

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        from .knn_loop import closest  # other stored models need not wait for numba

        norms, order, parts = squared_norms(self.vectors), np.arange(len(self.vectors)), []
        for part in np.array_split(values, 1 + len(values) // _ROWS_AT_ONCE):
            dots, no_fold = part @ self.vectors.T, np.full(len(part), -1)
            found = closest(
                dots, squared_norms(part), norms, no_fold, order, self.classes, order, self.k
            )
            parts.append(_vote(*found, self.classes))
        return np.concatenate([each[0] for each in parts]), np.vstack([each[1] for each in parts])


def fit_knn(values: Floats, classes: Ints, k: int, rng: np.random.Generator) -> Neighbours:
    rows = rng.permutation(len(classes))
    return Neighbours(k, rows, values[rows], classes[rows])


def cross_validate(
    gram: Floats, classes: Ints, folds: Ints, ks: Sequence[int], rng: np.random.Generator
) -> list[tuple[Ints, Floats]]:
    """Classify each sample by its neighbours in the other folds, for each k."""
    from .knn_loop import closest

    rows, norms = rng.permutation(len(classes)), gram.diagonal().copy()
    voters, nearest = closest(gram, norms, norms, folds, folds, classes, rows, max(ks))
    return [_vote(voters[:, :k], nearest, classes[rows]) for k in ks]


def _vote(voters: Ints, nearest: Floats, classes: Ints) -> tuple[Ints, Floats]:
    """The winning class of each row, and a score for each class.

    A class scores its share of the votes, less the log distance to its nearest member.
    """
    k, rows = voters.shape[1], np.nonzero(voters >= 0)[0]
    cast = voters[voters >= 0]
    votes, earliest = np.zeros(nearest.shape), np.full(nearest.shape, len(classes))
    np.add.at(votes, (rows, classes[cast]), 1)
    np.minimum.at(earliest, (rows, classes[cast]), cast)
    winners = (votes * (len(classes) + 1) - earliest).argmax(axis=1)
    farthest = nearest.max(axis=1, where=np.isfinite(nearest), initial=1e-30, keepdims=True)
    return winners, votes / k * (k > 1) - np.log(np.minimum(nearest / farthest, 2) + 0.01)
