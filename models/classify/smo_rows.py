"""The solver on problems whose kernel matrix is too large, or too little read, to compute whole."""

import numpy as np

from ...transforms.compiled import compiled
from .arrays import Floats, Ints
from .kernels import Terms, to_kernel
from .smo import (
    DIAGONAL,
    DIRECTION,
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
MOST_ACTIVE = 3000


@compiled()
def solve_lazily(
    values: Floats, members: Ints, terms: Terms, cache: Floats, state: Floats, budget: int,
    convex: bool,
) -> bool:  # fmt: skip
    """Solve for `members`, computing kernel rows into `cache` as the solver asks for them.

    Once most weights have settled at a bound, the others are optimized as a small problem.
    """
    size = state.shape[1]
    columns, norms = np.zeros((values.shape[1], size)), np.zeros(size)
    for s in range(len(members)):
        for feature in range(values.shape[1]):
            columns[feature, s] = values[members[s], feature]
            norms[s] += columns[feature, s] ** 2
        state[DIAGONAL, s] = norms[s]
        to_kernel(terms, state[DIAGONAL, s : s + 1], norms[s], norms[s : s + 1])
    slots = min(size, len(cache) // size)
    rows = cache[: slots * size].reshape((slots, size))
    owners = np.zeros(slots + 1, np.int64)  # of each slot; the last entry counts rows computed
    left = ROUND
    while budget > 0:
        steps, wanted = solve(rows, state, min(left, budget), convex)
        left -= steps
        budget -= steps * (1 + size // MOST_ACTIVE)
        if wanted == SOLVED:
            return True
        if wanted != UNFINISHED:
            _fetch(columns, norms, terms, rows, owners, state, wanted)
            continue
        left = ROUND
        active = _active(state)
        if len(active) > min(MOST_ACTIVE, size // 2):
            continue
        part = new_state(len(active), len(active))
        local = np.zeros((len(active), part.shape[1]))
        for a, sample in enumerate(active):
            _fetch(columns, norms, terms, rows, owners, state, sample)
            for b in range(len(active)):
                local[a, b] = rows[int(state[SLOT, sample]), active[b]]
            for field in range(DIRECTION):
                part[field, a] = a if field == SLOT else state[field, sample]
        budget -= solve(local, part, 20 * size, convex)[0]
        for a, sample in enumerate(active):
            _fetch(columns, norms, terms, rows, owners, state, sample)
            shift(rows, state, sample, part[WEIGHT, a])
    return False


@compiled(fastmath={"contract"})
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
    row = rows[slot]
    row[:] = 0.0
    for feature in range(len(columns)):
        value = columns[feature, sample]
        if value:
            for t in range(len(row)):
                row[t] += value * columns[feature, t]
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
