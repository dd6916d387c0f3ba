"""Fits a one-against-one support vector machine."""

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats, Ints
from .kernels import Kernel, Terms
from .machine import Machine, Pairs
from .smo import SOLVED, WEIGHT, gather, intercept, new_state, restart, solve
from .smo_rows import solve_lazily
from .svm_folds import pair_members, sorted_by

BUDGET = 5_000_000  # solver steps for one pair of classes
MATRIX_CELLS = 1 << 25  # the largest kernel matrix, or cache of its rows, that one fit holds


def fit_svm(
    values: Floats, classes: Ints, kernel: Kernel, c: float, *, budget: int = BUDGET
) -> Machine:
    """Fit every pair of `classes`, which are 0, 1, … with none empty."""
    order, starts = sorted_by(classes)
    size, count = len(classes), len(starts) - 1
    weights, intercepts = np.zeros((size, count)), np.zeros((count, count))
    # The whole kernel matrix pays when features are many, or classes so small that most is read.
    whole = size * size <= MATRIX_CELLS and size <= count * max(32, values.shape[1])
    source = (
        kernel.between(values, values) if whole else np.require(values, requirements=("C", "W"))
    )
    largest = 0 if whole else int(np.sort(np.diff(starts))[-2:].sum()) + 16
    cache = np.empty(min(largest * largest, MATRIX_CELLS))
    converged = _fit_pairs(
        source, cache, kernel.terms, order, starts, float(c), kernel.convex, budget, weights,
        intercepts,
    )  # fmt: skip
    rows = np.flatnonzero(weights.any(axis=1))
    pairs = Pairs(classes[rows], weights[rows], intercepts)
    return Machine(kernel, rows, values[rows], pairs, converged)


@compiled()
def _fit_pairs(
    source: Floats, cache: Floats, terms: Terms, order: Ints, starts: Ints, c: float,
    convex: bool, budget: int, weights: Floats, intercepts: Floats,
) -> bool:  # fmt: skip
    """Fit from the samples' features, or from their kernel matrix if there is no cache."""
    finished = True
    for first in range(len(intercepts)):
        for second in range(first + 1, len(intercepts)):
            members, positives = pair_members(order, starts, first, second)
            if len(cache):
                state = new_state(len(members), positives)
                restart(state, c, 0.0)
                converged = solve_lazily(source, members, terms, cache, state, budget, convex)
            else:
                local, state = gather(source, members, positives)
                restart(state, c, 0.0)
                converged = solve(local, state, budget, convex)[1] == SOLVED
            finished &= converged
            budget = budget if converged else min(budget, 10_000)  # the fit is lost: end it soon
            for s in range(len(members)):
                weights[members[s], second if s < positives else first] = abs(state[WEIGHT, s])
            intercepts[first, second] = intercept(state)
            intercepts[second, first] = -intercepts[first, second]
    return finished
