"""Cross-validation of a one-against-one SVM at many penalties, for little more than one fit.

Holding out a fold changes only the class pairs that it has samples of, and those restart from
the pair's full solution.
"""

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Flags, Floats, Ints
from .smo import (
    DIRECTION,
    HIGH,
    LOW,
    RESIDUAL,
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

# A warm start leaves a trace of the held-out samples, about as large as the solver's tolerance.
# A decision this near to zero could turn on it, so it is made again from a cold start.
DOUBT = 10 * TOLERANCE
ALWAYS_IN_DOUBT = 100  # folds of this many samples will likely have one, so they start cold
ABSENT = 1e3  # the margin against a class that has no training samples


def cross_validate(
    kernel: Floats, classes: Ints, folds: Ints, penalties: Floats, *, convex: bool, budget: int
) -> tuple[Floats, Floats, Flags]:
    """Classify each fold by an SVM fitted to the others, at each of the ascending `penalties`.

    Returns votes and least margins, both penalty × sample × class, and whether every fit at a
    penalty converged within `budget` steps. Where one did not, the rest are not attempted.
    """
    shape = (len(penalties), classes.max() + 1, len(classes))
    votes, margins = np.zeros(shape), np.full(shape, ABSENT)
    penalties = penalties.astype(np.float64)
    converged = np.ones(len(penalties), np.bool_)
    _all_pairs(
        kernel, *sorted_by(classes), folds, *sorted_by(folds), penalties, convex, budget,
        votes, margins, converged,
    )  # fmt: skip
    return votes.transpose(0, 2, 1), margins.transpose(0, 2, 1), converged


def sorted_by(codes: Ints) -> tuple[Ints, Ints]:
    """Indexes in order of code, and where each code's stretch of them starts and ends."""
    return np.argsort(codes, kind="stable"), np.append(0, np.bincount(codes).cumsum())


@compiled()
def pair_members(order: Ints, starts: Ints, first: int, second: int) -> tuple[Ints, int]:
    """The samples of two classes, and how many are of the first."""
    positives = starts[first + 1] - starts[first]
    members = np.empty(positives + starts[second + 1] - starts[second], np.int64)
    for t in range(len(members)):
        members[t] = order[starts[first] + t if t < positives else starts[second] + t - positives]
    return members, positives


@compiled()
def _all_pairs(
    kernel: Floats, by_class: Ints, class_starts: Ints, folds: Ints, by_fold: Ints,
    fold_starts: Ints, penalties: Floats, convex: bool, budget: int, votes: Floats,
    margins: Floats, converged: Flags,
) -> None:  # fmt: skip
    decisions = np.zeros(len(kernel))
    warm = convex and len(kernel) < ALWAYS_IN_DOUBT * (len(fold_starts) - 1)
    for first in range(len(class_starts) - 1):
        for second in range(first + 1, len(class_starts) - 1):
            members, positives = pair_members(by_class, class_starts, first, second)
            local, full = gather(kernel, members, positives)
            part = np.zeros(full.shape)
            # A fit with no weight at its bound is also the fit at every larger penalty.
            pending = np.zeros(len(fold_starts) - 1, np.bool_)
            touched = np.zeros(len(kernel), np.bool_)
            for member in members:
                pending[folds[member]] = True
            for t in range(len(kernel)):
                touched[t] = pending[folds[t]]
            last, bounded = 0.0, warm or not touched.all()  # else no fold needs the full solution
            for step in range(len(penalties)):
                c = penalties[step]
                if not converged[step]:
                    continue
                if bounded:
                    restart(full, c, _growth(full, c / last) if last and convex else 0.0)
                    last = c
                    if solve(local, full, budget, convex)[1] != SOLVED:
                        converged[step] = False
                        continue
                    bounded = _at_bound(full, c) or not convex
                    _decide_rest(kernel, members, full, touched, decisions)
                for fold in range(len(pending)):
                    if pending[fold] and converged[step]:
                        held = by_fold[fold_starts[fold] : fold_starts[fold + 1]]
                        converged[step] = _refit(
                            kernel, local, members, full, part, folds, held, c, convex, warm,
                            budget, decisions,
                        )  # fmt: skip
                        pending[fold] = not (converged[step] and convex) or _at_bound(part, c)
                for t in range(len(kernel)):
                    votes[step, first, t] += decisions[t] > 0
                    votes[step, second, t] += decisions[t] <= 0
                    margins[step, first, t] = min(margins[step, first, t], decisions[t])
                    margins[step, second, t] = min(margins[step, second, t], -decisions[t])


@compiled()
def _growth(state: Floats, most: float) -> float:
    """The factor on all weights, from 1 to `most`, that raises the objective furthest."""
    linear = quadratic = 0.0
    for t in range(state.shape[1]):
        linear += state[SIGN, t] * state[WEIGHT, t]
        quadratic += (state[SIGN, t] - state[RESIDUAL, t]) * state[WEIGHT, t]
    return most if linear >= most * quadratic else max(1.0, linear / quadratic)


@compiled()
def _at_bound(state: Floats, c: float) -> bool:
    largest = 0.0
    for t in range(state.shape[1]):
        largest = max(largest, abs(state[WEIGHT, t]))
    return largest >= c


@compiled()
def _decide_rest(
    kernel: Floats, members: Ints, full: Floats, touched: Flags, decisions: Floats
) -> None:
    """Let the full solution decide the folds that hold no sample of this pair."""
    sums = np.zeros(len(kernel))
    for s in range(len(members)):
        weight, row = full[WEIGHT, s], kernel[members[s]]
        if weight:
            for t in range(len(sums)):
                sums[t] += weight * row[t]
    bias = intercept(full)
    for t in range(len(sums)):
        if not touched[t]:
            decisions[t] = sums[t] + bias


@compiled()
def _refit(
    kernel: Floats, local: Floats, members: Ints, full: Floats, part: Floats, folds: Ints,
    held: Ints, c: float, convex: bool, warm: bool, budget: int, decisions: Floats,
) -> bool:  # fmt: skip
    """Fit the pair without the fold `held`, decide that fold, and say whether it converged."""
    for attempt in range(0 if warm else 1, 2):
        for row in range(DIRECTION):
            for t in range(full.shape[1]):
                part[row, t] = full[row, t]
        restart(part, c, 1.0 - attempt)
        positives, negatives = _leave_out(local, part, members, folds, int(folds[held[0]]))
        if not (positives and negatives):
            for sample in held:
                decisions[sample] = ABSENT if positives else -ABSENT
            return True
        if solve(local, part, budget, convex)[1] != SOLVED:
            return False
        if _decide(kernel, members, part, held, decisions) > DOUBT:
            break
    return True


@compiled(inline="always")
def _decide(kernel: Floats, members: Ints, state: Floats, held: Ints, decisions: Floats) -> float:
    """Write the decisions on the samples `held`, and return the size of the nearest to zero."""
    support, found = np.empty(len(members), np.int64), 0
    for s in range(len(members)):
        support[found] = s
        found += state[WEIGHT, s] != 0
    bias, least = intercept(state), np.inf
    for sample in held:
        total = bias
        for s in support[:found]:
            total += state[WEIGHT, s] * kernel[sample, members[s]]
        decisions[sample], least = total, min(least, abs(total))
    return least


@compiled()
def _leave_out(
    local: Floats, state: Floats, members: Ints, folds: Ints, fold: int
) -> tuple[int, int]:
    """Pin a fold's weights at zero and rebalance the others; count those left in each class."""
    excess, positives, negatives = 0.0, 0, 0
    for s in range(len(members)):
        if folds[members[s]] == fold:
            excess -= state[WEIGHT, s]
            shift(local, state, s, 0.0)
            state[LOW, s] = state[HIGH, s] = 0.0
        else:
            positives += state[SIGN, s] > 0
            negatives += state[SIGN, s] < 0
    while excess:  # shrink weights of the heavier class, first those that gain most by it
        side, best = (1.0 if excess > 0 else -1.0), -1
        for s in range(len(members)):
            if side * state[WEIGHT, s] > 0 and (
                best < 0 or side * state[RESIDUAL, s] < side * state[RESIDUAL, best]
            ):
                best = s
        if best < 0 or abs(excess) < 1e-12 * abs(state[WEIGHT, best]):
            break
        whole = abs(excess) > (1 - 1e-12) * abs(state[WEIGHT, best])
        amount = state[WEIGHT, best] if whole else excess
        shift(local, state, best, state[WEIGHT, best] - amount)
        excess -= amount
    return positives, negatives
