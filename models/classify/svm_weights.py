"""The weight that a linear one-against-one SVM gives each feature, refitted from its last fit."""

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats, Ints
from .smo import (
    DIRECTION,
    HIGH,
    LOW,
    RESIDUAL,
    RESPONSE,
    SIGN,
    SOLVED,
    TOLERANCE,
    WEIGHT,
    gather,
    intercept,
    restart,
    shift,
    solve,
)
from .svm_folds import pair_members

GRADIENT_STEPS = 8
_TILE = 288  # features at a time, so that their values stay in the cache for all pairs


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
            _approach(local, state)
            if solve(local, state, budget, True)[1] != SOLVED:
                return False
            for s in range(len(members)):
                shares[members[s], second if s < positives else first] = abs(state[WEIGHT, s]) / c
            intercepts[first, second] = intercept(state)
            intercepts[second, first] = -intercepts[first, second]
    return True


@compiled(fastmath={"reassoc", "contract", "nsz"})
def _approach(kernel: Floats, state: Floats) -> None:
    """Improve a start by conjugate gradients on its free weights, until one would pass a bound.

    Dropping a feature moves every weight a little, which the solver would follow two at a time.
    """
    size, last = state.shape[1], np.inf
    for _ in range(GRADIENT_STEPS):
        free = total = slope = curvature = 0.0
        for t in range(size):  # RESPONSE first marks the free weights, then holds their gradient
            weight = state[WEIGHT, t]
            state[RESPONSE, t] = (state[LOW, t] < weight) & (weight < state[HIGH, t])
            free += state[RESPONSE, t]
            total += state[RESPONSE, t] * state[RESIDUAL, t]
        for t in range(size):
            state[RESPONSE, t] *= state[RESIDUAL, t] - total / max(free, 1.0)
            slope += state[RESPONSE, t] ** 2
        if slope < TOLERANCE**2 / 2:
            return
        for t in range(size):
            state[DIRECTION, t] = state[RESPONSE, t] + slope / last * state[DIRECTION, t]
        for s in range(len(kernel)):
            response = 0.0
            for t in range(size):
                response += kernel[s, t] * state[DIRECTION, t]
            state[RESPONSE, s] = response
            curvature += response * state[DIRECTION, s]
        if curvature <= 0 or not _move(state, slope / curvature):
            return
        last = slope


@compiled(inline="always")
def _move(state: Floats, length: float) -> bool:
    """Move `length` along the direction, unless a weight would pass its bound."""
    outside = 0
    for t in range(state.shape[1]):
        moved = state[WEIGHT, t] + length * state[DIRECTION, t]
        outside += (moved < state[LOW, t]) | (moved > state[HIGH, t])
    if outside:
        return False
    for t in range(state.shape[1]):
        state[WEIGHT, t] += length * state[DIRECTION, t]
        state[RESIDUAL, t] -= length * state[RESPONSE, t]
    return True


@compiled(fastmath={"contract"})
def squared_weights(
    by_feature: Floats, features: Ints, order: Ints, starts: Ints, weights: Floats
) -> Floats:
    """The squared weight of each of `features`, summed over pairs.

    `by_feature` is feature × sample, and `weights` is α by sample and opponent.
    """
    total, tile, normal = np.zeros(len(features)), np.zeros((len(order), _TILE)), np.zeros(_TILE)
    rows, pulls = np.zeros(len(order) + 4, np.int64), np.zeros(len(order) + 4)
    for start in range(0, len(features), _TILE):
        some, sums = features[start : start + _TILE], total[start : start + _TILE]
        for s in range(len(order)):
            for f in range(len(some)):
                tile[s, f] = by_feature[some[f], s]
        for first in range(len(starts) - 1):
            for second in range(first + 1, len(starts) - 1):
                found = _support(order, starts, weights, first, second, rows, pulls)
                for s in range(0, found, 4):  # four samples a pass, since memory is the limit
                    a, b = tile[rows[s]], tile[rows[s + 1]]
                    c, d = tile[rows[s + 2]], tile[rows[s + 3]]
                    on_a, on_b, on_c, on_d = pulls[s], pulls[s + 1], pulls[s + 2], pulls[s + 3]
                    for f in range(len(some)):
                        normal[f] += on_a * a[f] + on_b * b[f] + on_c * c[f] + on_d * d[f]
                for f in range(len(some)):
                    sums[f] += normal[f] * normal[f]
                    normal[f] = 0.0
    return total


@compiled(inline="always")
def _support(
    order: Ints, starts: Ints, weights: Floats, first: int, second: int, rows: Ints, pulls: Floats
) -> int:
    """List a pair's support vectors and their signed weights, then four zeros; say how many."""
    found = 0
    for own, opponent, sign in ((first, second, 1.0), (second, first, -1.0)):
        for s in range(starts[own], starts[own + 1]):
            rows[found], pulls[found] = order[s], sign * weights[order[s], opponent]
            found += pulls[found] != 0
    pulls[found : found + 4] = 0.0
    return found
