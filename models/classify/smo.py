"""The one SVM solver: sequential minimal optimization with conjugate directions.

It maximizes Σ yᵢwᵢ − ½ wᵀKw under Σ wᵢ = 0 and lowᵢ ≤ wᵢ ≤ highᵢ. Here wᵢ = yᵢαᵢ is a sample's
signed weight, so its bounds are (0, C) or (−C, 0), and (0, 0) leaves it out of the fit.
A problem's whole state is one array, with a column per sample and the rows named below.
"""

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats, Ints

TOLERANCE = 1e-3  # on the optimality conditions, as in LIBSVM

# RESIDUAL is y − Kw, the gradient. DIRECTION is the last step, and RESPONSE is K times that.
# SLOT is where the sample's row lies in the kernel array, or −1 if it has not been computed.
SIGN, WEIGHT, RESIDUAL, LOW, HIGH, DIAGONAL, SLOT, DIRECTION, RESPONSE = range(9)
SOLVED, UNFINISHED = -1, -2

_LANES = 16  # problems are padded to this many samples, so that loops are wholly vectorized
_FLAT = 1e-12  # stands in for a curvature that is not positive
_INDEX = (1 << 20) - 1
_NOBODY = -(1 << 63)


@compiled()
def new_state(size: int, positives: int) -> Floats:
    """A problem with no weights and no kernel rows, whose first `positives` samples are +1."""
    state = np.zeros((RESPONSE + 1, -(-size // _LANES) * _LANES))
    for t in range(size):
        state[SIGN, t] = 1.0 if t < positives else -1.0
        state[SLOT, t] = -1
    return state


@compiled()
def gather(kernel: Floats, members: Ints, positives: int) -> tuple[Floats, Floats]:
    """The kernel rows and new state of `members`, out of a whole kernel matrix."""
    state = new_state(len(members), positives)
    local = np.zeros((len(members), state.shape[1]))
    for i in range(len(members)):
        for j in range(len(members)):
            local[i, j] = kernel[members[i], members[j]]
        state[DIAGONAL, i], state[SLOT, i] = local[i, i], i
    return local, state


@compiled()
def restart(state: Floats, c: float, scale: float) -> None:
    """Set the penalty to `c` and multiply the weights by `scale`: 0 is a cold start."""
    for t in range(state.shape[1]):
        sign = state[SIGN, t]
        state[LOW, t] = min(sign * c, 0.0)
        state[HIGH, t] = max(sign * c, 0.0)
        weight = state[WEIGHT, t] * scale
        state[WEIGHT, t] = sign * c if abs(weight) > c * (1 - 1e-12) else weight
        state[RESIDUAL, t] = sign - scale * (sign - state[RESIDUAL, t])


@compiled(inline="always")
def _ranked(value: float, index: int) -> int:
    """An integer that sorts as `value` does and holds `index`: its maximum is a vector argmax."""
    bits = int(np.float64(value).view(np.int64))
    return ((bits ^ ((bits >> 63) & ~_NOBODY)) & ~_INDEX) | index


@compiled()
def solve(kernel: Floats, state: Floats, budget: int, convex: bool) -> tuple[int, int]:
    """Optimize `state` from any feasible start, in at most `budget` steps.

    Returns the steps taken, and SOLVED, UNFINISHED or the sample whose kernel row it needs next.

    Each step takes the pair that second-order selection favours (Fan, Chen and Lin 2005). On a
    convex problem it is made conjugate to the step before (Torres-Barrán, Alaíz and Dorronsoro
    2021), which spares most of the zigzag at large C.
    """
    size = state.shape[1]
    weight, residual, low, high = state[WEIGHT], state[RESIDUAL], state[LOW], state[HIGH]
    diagonal, direction, response = state[DIAGONAL], state[DIRECTION], state[RESPONSE]
    curvature = 0.0  # along the last direction; 0 when there is none to be conjugate to
    for steps in range(budget):
        best = _NOBODY
        for t in range(size):
            best = max(best, _ranked(residual[t], t) if weight[t] < high[t] else _NOBODY)
        i = best & _INDEX
        if best == _NOBODY or state[SLOT, i] < 0:
            return steps, SOLVED if best == _NOBODY else i
        top, own, row = residual[i], diagonal[i], int(state[SLOT, i])
        partner, violations = _NOBODY, 0
        for t in range(size):
            gap = top - residual[t] if weight[t] > low[t] else 0.0
            gain = gap * abs(gap) / max(own + diagonal[t] - 2 * kernel[row, t], _FLAT)
            partner = max(partner, _ranked(gain, t))
            violations += gap >= TOLERANCE
        j = partner & _INDEX
        other = int(state[SLOT, j])
        if violations == 0 or other < 0:
            return steps, j if violations else SOLVED

        carried = (response[j] - response[i]) / curvature if curvature > _FLAT else 0.0
        for t in range(size):
            direction[t] *= carried
            response[t] = carried * response[t] + kernel[row, t] - kernel[other, t]
        direction[i] += 1.0
        direction[j] -= 1.0
        curvature = response[i] - response[j]
        length = (top - residual[j]) / max(curvature, _FLAT)
        if _advance(state, length) or not convex:
            curvature = 0.0
    return budget, UNFINISHED


@compiled(inline="always")
def _advance(state: Floats, length: float) -> bool:
    """Move `length` along the direction, or up to the first bound; say whether one was met."""
    weight, low, high, direction = state[WEIGHT], state[LOW], state[HIGH], state[DIRECTION]
    residual, response = state[RESIDUAL], state[RESPONSE]
    nearest = _NOBODY
    for t in range(len(weight)):
        room = (high[t] if direction[t] > 0 else low[t]) - weight[t]
        nearest = max(nearest, _ranked(-room / direction[t], t) if direction[t] else _NOBODY)
    first = nearest & _INDEX
    reach = ((high[first] if direction[first] > 0 else low[first]) - weight[first]) / direction[
        first
    ]
    blocked = reach <= length
    length = min(length, reach)
    for t in range(len(weight)):
        step = length * direction[t]
        moved, slack = weight[t] + step, 1e-9 * abs(step)
        moved = high[t] if moved + slack > high[t] else moved
        weight[t] = low[t] if moved - slack < low[t] else moved
        residual[t] -= length * response[t]
    return blocked


@compiled()
def intercept(state: Floats) -> float:
    """The mean residual of the free weights, or else the middle of the range that is optimal."""
    total, free, least, most = 0.0, 0, -np.inf, np.inf
    for t in range(state.shape[1]):
        rises, falls = state[WEIGHT, t] < state[HIGH, t], state[WEIGHT, t] > state[LOW, t]
        if rises and falls:
            total += state[RESIDUAL, t]
            free += 1
        elif rises:
            least = max(least, state[RESIDUAL, t])
        elif falls:
            most = min(most, state[RESIDUAL, t])
    return total / free if free else (least + most) / 2


@compiled()
def shift(kernel: Floats, state: Floats, sample: int, weight: float) -> None:
    """Give one sample a new weight, and bring the residuals up to date."""
    amount, row = weight - state[WEIGHT, sample], int(state[SLOT, sample])
    if amount:
        state[WEIGHT, sample] = weight
        for t in range(state.shape[1]):
            state[RESIDUAL, t] -= amount * kernel[row, t]
