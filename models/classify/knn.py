"""K nearest neighbours, by Euclidean distance, with ties broken at random."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .kernels import distances, squared_norms

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True)
class Neighbours:
    """A library to look samples up in. Ties go to the earlier vector, so its order is random."""

    k: int
    rows: Ints  # of the vectors among the training samples
    vectors: Floats
    classes: Ints

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        norms = squared_norms(self.vectors)
        parts = [
            vote(distances(part @ self.vectors.T, squared_norms(part), norms), self.classes, self.k)
            for part in np.array_split(values, 1 + len(values) // _ROWS_AT_ONCE)
        ]
        return np.concatenate([each[0] for each in parts]), np.vstack([each[1] for each in parts])


def fit_knn(values: Floats, classes: Ints, k: int, rng: np.random.Generator) -> Neighbours:
    rows = rng.permutation(len(classes))
    return Neighbours(k, rows, values[rows], classes[rows])


def cross_validate(
    gram: Floats, classes: Ints, folds: Ints, k: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Classify each sample by its neighbours in the other folds."""
    rows = rng.permutation(len(classes))
    apart = distances(gram[:, rows], gram.diagonal(), gram.diagonal()[rows])
    apart[folds[:, None] == folds[rows]] = np.inf
    return vote(apart, classes[rows], k)


def vote(apart: Floats, classes: Ints, k: int) -> tuple[Ints, Floats]:
    """The winning class of each row of distances, and a score for each class.

    A class scores its share of the votes, less the log distance to its nearest member.
    """
    apart = apart.astype(np.float32).astype(np.float64)  # equal but for rounding is a tie
    count, everyone = classes.max() + 1, np.arange(len(apart))
    nearest = np.column_stack(
        [apart[:, classes == own].min(axis=1, initial=np.inf) for own in range(count)]
    )
    votes, earliest = np.zeros((len(apart), count)), np.full((len(apart), count), len(classes))
    for _ in range(min(k, len(classes))):
        voter = apart.argmin(axis=1)
        cast = np.isfinite(apart[everyone, voter])
        where = everyone[cast], classes[voter[cast]]
        votes[where] += 1
        earliest[where] = np.minimum(earliest[where], voter[cast])
        apart[everyone, voter] = np.inf
    winners = (votes * (len(classes) + 1) - earliest).argmax(axis=1)
    farthest = nearest.max(axis=1, where=np.isfinite(nearest), initial=1e-30, keepdims=True)
    return winners, votes / k * (k > 1) - np.log(np.minimum(nearest / farthest, 2) + 0.01)
