"""The solver on problems whose kernel matrix is too large, or too little read, to compute whole."""

import numpy as np

from ...transforms.compiled import compiled
from .array_types import Floats, Ints
from .kernel_loops import to_kernel
from .kernels import Terms
from .smo import (
    DIAGONAL,
    HIGH,
    LOW,
    RESIDUAL,
    SLOT,
    SOLVED,
    UNFINISHED,
    WEIGHT,
    new_state,
    shift,
    solve,
)

ROUND = 300  # steps on the whole problem between attempts to shrink it
MOST_ACTIVE = 5000


@compiled()
def solve_lazily(
    values: Floats, members: Ints, terms: Terms, cache: Floats, state: Floats, budget: int,
    convex: bool,
) -> bool:  # fmt: skip
    """Solve for `members`, computing kernel rows into `cache` as the solver asks for them.

    Once most weights have settled at a bound, the others are optimized as a small problem.
    """
    size = state.shape[1]
    columns, norms = _transposed(values, members, size)
    for s in range(len(members)):
        state[DIAGONAL, s] = norms[s]
        to_kernel(terms, state[DIAGONAL, s : s + 1], norms[s], norms[s : s + 1])
    slots = min(size, len(cache) // size)
    rows = cache[: slots * size].reshape((slots, size))
    owners = np.zeros(slots + 1, np.int64)  # of each slot; the last entry counts rows computed
    left = ROUND
    while budget > 0:
        steps, wanted = solve(rows, state, min(left, budget), convex)
        left -= steps
        budget -= steps * (1 + size // 1000)  # steps on a large problem cost more
        if wanted == SOLVED:
            return True
        if wanted != UNFINISHED:
            _fetch(columns, norms, terms, rows, owners, state, wanted)
            continue
        left, active = ROUND, _active(state)
        if len(active) <= min(MOST_ACTIVE, size // 2):
            weights, steps = _solve_part(values, members, terms, rows, state, active, convex)
            budget -= steps
            for a, sample in enumerate(active):
                if weights[a] != state[WEIGHT, sample]:
                    _fetch(columns, norms, terms, rows, owners, state, sample)
                    shift(rows, state, sample, weights[a])
    return False


@compiled()
def _solve_part(
    values: Floats, members: Ints, terms: Terms, rows: Floats, state: Floats, active: Ints,
    convex: bool,
) -> tuple[Floats, int]:  # fmt: skip
    """Better weights for the `active` samples, with the others held still, and the steps taken."""
    part, samples = new_state(len(active), len(active)), np.empty(len(active), np.int64)
    for a in range(len(active)):
        samples[a] = members[active[a]]
        for field in range(SLOT):
            part[field, a] = state[field, active[a]]
    columns, norms = _transposed(values, samples, part.shape[1])
    local, used, taken = np.empty((len(active), part.shape[1])), 0, 0
    while True:
        steps, wanted = solve(local, part, 20 * state.shape[1] - taken, convex)
        taken += steps
        if wanted < 0:
            return part[WEIGHT], taken
        slot = int(state[SLOT, active[wanted]])
        if slot < 0:
            _compute_row(columns, norms, terms, wanted, local[used])
        else:
            for b in range(part.shape[1]):
                local[used, b] = rows[slot, active[b]] if b < len(active) else 0.0
        part[SLOT, wanted] = used
        used += 1


@compiled()
def _transposed(values: Floats, members: Ints, size: int) -> tuple[Floats, Floats]:
    """Feature × sample, padded with zeros to a multiple of four features, and squared norms."""
    columns, norms = np.zeros((-(-values.shape[1] // 4) * 4, size)), np.zeros(size)
    for s in range(len(members)):
        for feature in range(values.shape[1]):
            columns[feature, s] = values[members[s], feature]
            norms[s] += columns[feature, s] ** 2
    return columns, norms


@compiled()
def _fetch(
    columns: Floats, norms: Floats, terms: Terms, rows: Floats, owners: Ints, state: Floats,
    sample: int,
) -> None:  # fmt: skip
    """Make sure that a sample's row is in the cache, in place of the oldest if that is full."""
    if state[SLOT, sample] >= 0:
        return
    slot = owners[-1] % len(rows)
    if owners[-1] >= len(rows):
        state[SLOT, owners[slot]] = -1
    state[SLOT, sample], owners[slot] = slot, sample
    owners[-1] += 1
    _compute_row(columns, norms, terms, sample, rows[slot])


@compiled(fastmath={"contract"})
def _compute_row(columns: Floats, norms: Floats, terms: Terms, sample: int, row: Floats) -> None:
    row[:] = 0.0
    for f in range(0, len(columns), 4):  # four features a pass, since memory is the limit
        a, b, c, d = columns[f], columns[f + 1], columns[f + 2], columns[f + 3]
        own_a, own_b, own_c, own_d = a[sample], b[sample], c[sample], d[sample]
        for t in range(len(row)):
            row[t] += own_a * a[t] + own_b * b[t] + own_c * c[t] + own_d * d[t]
    to_kernel(terms, row, norms[sample], norms)


@compiled()
def _active(state: Floats) -> Ints:
    """The samples that are in some pair which violates optimality."""
    rising, falling = -np.inf, np.inf
    for t in range(state.shape[1]):
        if state[WEIGHT, t] < state[HIGH, t]:
            rising = max(rising, state[RESIDUAL, t])
        if state[WEIGHT, t] > state[LOW, t]:
            falling = min(falling, state[RESIDUAL, t])
    active, found = np.empty(state.shape[1], np.int64), 0
    for t in range(state.shape[1]):
        if (state[WEIGHT, t] < state[HIGH, t] and state[RESIDUAL, t] >= falling) or (
            state[WEIGHT, t] > state[LOW, t] and state[RESIDUAL, t] <= rising
        ):
            active[found] = t
            found += 1
    return active[:found]
