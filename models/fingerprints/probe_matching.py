"""Fingerprints computed from sequences: does each probe occur, on either strand?"""

from collections.abc import Sequence

import numpy as np

from ...transforms.compiled import compiled
from .codes import N

# A letter's place is its set of bases: A = 1, C = 2, G = 4, T = 8. Reversed bits complement it.
IUPAC = "-ACMGRSVTWYHKDBN"
_CODES = bytes.maketrans(IUPAC.encode(), bytes(range(16)))
_COMPLEMENT = bytes.maketrans(bytes(range(16)), bytes(int(f"{i:04b}"[::-1], 2) for i in range(16)))

SEED = 31  # bases of each probe that the bit-parallel search follows


def match_probes(sequences: Sequence[str], probes: Sequence[str]) -> np.ndarray:
    """Return sequences × probes: 1 for a match, N if an ambiguous base leaves it open, else 0.

    Both are upper-case IUPAC DNA without gaps. A degenerate probe is a mix of all its variants.
    """
    forward = [probe.encode().translate(_CODES) for probe in probes]
    patterns = forward + [probe.translate(_COMPLEMENT)[::-1] for probe in forward]
    lengths = np.array([len(pattern) for pattern in patterns])
    bases = np.array([list(pattern.ljust(lengths.max(), b"\0")) for pattern in patterns], np.uint8)
    # For each letter and pattern, the places in the seed at which the letter could pair.
    fits = (np.arange(16)[:, None, None] & bases[:, :SEED]) > 0
    masks = (fits << np.arange(fits.shape[2])).sum(axis=2).astype(np.int32)
    goals = (1 << (np.minimum(lengths, SEED) - 1)).astype(np.int32)
    found = np.zeros((len(sequences), len(patterns)), np.int8)
    for sequence, row in zip(sequences, found, strict=True):
        letters = np.frombuffer(sequence.encode().translate(_CODES), np.uint8)
        _search(letters, bases, lengths, masks, goals, row)
    either = np.maximum(found[:, : len(probes)], found[:, len(probes) :])
    return np.array([0, N, 1], np.int8)[either]


@compiled()
def _search(
    letters: np.ndarray,
    bases: np.ndarray,
    lengths: np.ndarray,
    masks: np.ndarray,
    goals: np.ndarray,
    found: np.ndarray,
) -> None:
    """Shift-and over all patterns. Set `found` to 1 for a possible match, 2 for a certain one."""
    state = np.zeros(len(goals), np.int32)
    for i in range(len(letters)):
        mask, reached = masks[letters[i]], np.int32(0)
        for p in range(len(state)):
            state[p] = (state[p] << 1 | 1) & mask[p]
            reached = np.int32(reached | state[p] & goals[p])
        if not reached:
            continue
        for p in range(len(state)):
            start = i + 1 - min(lengths[p], SEED)
            if state[p] & goals[p] and start + lengths[p] <= len(letters):
                level = 2
                for k in range(lengths[p]):
                    paired = letters[start + k] & bases[p, k]
                    level = min(level, 2 if paired == letters[start + k] else int(paired > 0))
                found[p] = max(found[p], level)
