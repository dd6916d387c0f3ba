"""K nearest neighbours, by Euclidean distance, with ties broken at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats, Ints
from .kernels import squared_norms

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Neighbours:
    """A library to look samples up in. Ties go to the earlier vector, so its order is random."""

    k: int
    rows: Ints  # of the vectors among the training samples
    vectors: Floats
    classes: Ints

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        norms, order, parts = squared_norms(self.vectors), np.arange(len(self.vectors)), []
        for part in np.array_split(values, 1 + len(values) // _ROWS_AT_ONCE):
            dots, no_fold = part @ self.vectors.T, np.full(len(part), -1)
            found = _closest(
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
    rows, norms = rng.permutation(len(classes)), gram.diagonal().copy()
    voters, nearest = _closest(gram, norms, norms, folds, folds, classes, rows, max(ks))
    return [_vote(voters[:, :k], nearest, classes[rows]) for k in ks]


@compiled()
def _closest(
    dots: Floats, norms: Floats, library_norms: Floats, folds: Ints, library_folds: Ints,
    classes: Ints, order: Ints, k: int,
) -> tuple[Ints, Floats]:  # fmt: skip
    """Each row's k neighbours in other folds, and its distance to the nearest of each class.

    Neighbours are places in `order`, where the earlier wins a tie; −1 if there are too few.
    """
    voters, nearest = np.full((len(dots), k), -1), np.full((len(dots), classes.max() + 1), np.inf)
    apart, least = np.empty(len(order), np.float32), np.empty(k)  # equal in float32 is a tie
    for row in range(len(dots)):
        for t in range(len(order)):
            distance = np.sqrt(max(norms[row] + library_norms[t] - 2 * dots[row, t], 0.0))
            apart[t] = np.inf if library_folds[t] == folds[row] else distance
        least[:] = np.inf
        for place, t in enumerate(order):
            nearest[row, classes[t]] = min(nearest[row, classes[t]], apart[t])
            if apart[t] < least[-1]:
                at = k - 1
                while at and apart[t] < least[at - 1]:
                    least[at], voters[row, at] = least[at - 1], voters[row, at - 1]
                    at -= 1
                least[at], voters[row, at] = apart[t], place
    return voters, nearest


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
