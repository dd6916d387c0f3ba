"""The weight that a linear one-against-one SVM gives each feature, refitted from its last fit."""

import numpy as np

from ...transforms.compiled import compiled
from .arrays import Floats, Ints
from .smo import SIGN, SOLVED, WEIGHT, gather, intercept, restart, shift, solve
from .svm_folds import pair_members


@compiled()
def refit(
    gram: Floats, order: Ints, starts: Ints, c: float, budget: int, shares: Floats,
    intercepts: Floats,
) -> bool:  # fmt: skip
    """Fit every pair of classes, and say whether all converged.

    `shares` is α/C by sample and opponent. It is both the start and the result, and stays
    feasible whatever happens to the dot products or to C in between.
    """
    for first in range(len(intercepts)):
        for second in range(first + 1, len(intercepts)):
            members, positives = pair_members(order, starts, first, second)
            local, state = gather(gram, members, positives)
            restart(state, c, 0.0)
            for s in range(len(members)):
                share = shares[members[s], second if s < positives else first]
                shift(local, state, s, state[SIGN, s] * share * c)
            if solve(local, state, budget, True)[1] != SOLVED:
                return False
            for s in range(len(members)):
                shares[members[s], second if s < positives else first] = abs(state[WEIGHT, s]) / c
            intercepts[first, second] = intercept(state)
            intercepts[second, first] = -intercepts[first, second]
    return True


@compiled(fastmath={"contract"})
def squared_weights(values: Floats, order: Ints, starts: Ints, weights: Floats) -> Floats:
    """Each feature's squared weight, summed over pairs, given α by sample and opponent."""
    total, normal = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for first in range(len(starts) - 1):
        for second in range(first + 1, len(starts) - 1):
            members, positives = pair_members(order, starts, first, second)
            for s in range(len(members)):
                row = members[s]
                pull = weights[row, second] if s < positives else -weights[row, first]
                if pull:
                    for f in range(len(normal)):
                        normal[f] += pull * values[row, f]
            for f in range(len(normal)):
                total[f] += normal[f] * normal[f]
                normal[f] = 0.0
    return total
