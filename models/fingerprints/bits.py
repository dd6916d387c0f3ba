"""Fingerprints as rows of 0, 1 and N, their bit planes, and the paper's distance."""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from ...transforms.compiled import compiled
from .codes import N

# The distance between fingerprints that have no called probe in common.
NO_OVERLAP = 1.0


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


popcount: Any = _popcount


def pack(flags: np.ndarray) -> np.ndarray:
    """Turn fingerprints × probes of booleans into words × fingerprints: probe p is bit p % 64."""
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    packed = np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little"))
    return packed.view("<i8").T.copy()


def planes(fingerprints: np.ndarray) -> np.ndarray:
    """Return two packed planes: which probes are 1, and which are called."""
    return np.stack([pack(fingerprints == 1), pack(fingerprints != N)])


def distinct(fingerprints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the different fingerprints in dictionary order (0 < 1 < N), and each row's place."""
    rows = np.ascontiguousarray(fingerprints, np.int8)
    words = rows.view(f"V{rows.shape[1]}").ravel()
    _, first, place = np.unique(words, return_index=True, return_inverse=True)
    return rows[first], place


def overlap_always(called: np.ndarray) -> bool:
    """Whether every two rows of fingerprints × probes have a probe that is True in both."""
    if (2 * called.sum(axis=1) > called.shape[1]).all():
        return True
    masks = pack(distinct(called)[0])
    sparse = masks[:, 2 * np.bitwise_count(masks.view(np.uint64)).sum(axis=0) <= called.shape[1]]
    return all((masks & mask[:, None]).any(axis=0).all() for mask in sparse.T)


@compiled()
def distances_to(source: np.ndarray, index: int, targets: np.ndarray, out: np.ndarray) -> None:
    """Write the distance from one fingerprint of `source` to each of `targets` (both planes).

    The distance is mismatches over the probes that both have called.
    """
    last = source.shape[1] - 1
    # Until the last word, `out` holds both counts in one integer, mismatches in the high half.
    counts = out.view(np.int64)
    counts[:] = 0
    for word in range(last + 1):
        one, called = source[0, word, index], source[1, word, index]
        ones, calls = targets[0, word], targets[1, word]
        for j in range(len(out)):
            shared = called & calls[j]
            counts[j] += (popcount((one ^ ones[j]) & shared) << 32) + popcount(shared)
    for j in range(len(out)):
        differing, compared = np.int32(counts[j] >> 32), np.int32(counts[j])
        out[j] = differing / compared if compared else NO_OVERLAP
