"""The compiled search for nearest neighbours."""

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats, Ints


@compiled()
def closest(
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
            if apart[t] < nearest[row, classes[t]]:
                nearest[row, classes[t]] = apart[t]
            if apart[t] < least[-1]:
                at = k - 1
                while at and apart[t] < least[at - 1]:
                    least[at], voters[row, at] = least[at - 1], voters[row, at - 1]
                    at -= 1
                least[at], voters[row, at] = apart[t], place
    return voters, nearest
