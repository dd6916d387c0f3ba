"""Mean distances between clusters of fully called fingerprints, in linear memory.

If a probe is 1 in shares f and g of two clusters, f + g − 2fg of their pairs differ there.
That is at least ½ where their majorities differ, and 1 where both are also unanimous, so two
population counts bound a distance from below, and few distances need computing.
"""

import numpy as np

from ...transforms.compiled import compiled
from .bits import pack, popcount
from .cluster_rows import TIE

BLOCK = 128


class FrequencyClusters:
    """Clusters of weighted fingerprints. Those not yet joined fill the first `live` slots."""

    def __init__(self, fingerprints: np.ndarray, weights: np.ndarray) -> None:
        self.live = len(weights)
        # A row for each cluster: its count of 1s at each probe, then its size.
        self.counts = np.column_stack([fingerprints * weights[:, None], weights]).copy(order="C")
        # By slot: majority calls, and the probes where the members are unanimous.
        self.bits = np.stack([pack(fingerprints == 1), pack(np.ones(fingerprints.shape, bool))])
        self.cluster = np.arange(self.live)
        self.slot = np.arange(self.live)

    def nearest(self, a: int) -> tuple[int, float]:
        return _nearest(self.counts, self.bits, self.cluster, self.slot[a], self.live)

    def join(self, a: int, b: int) -> None:
        self.live -= 1
        _join(self.counts, self.bits, self.cluster, self.slot, a, b, self.live)


@compiled(fastmath=True, inline="always")
def _mismatches(counts: np.ndarray, a: int, b: int) -> float:
    """Mean mismatches between two clusters. The sum is of whole numbers, so it is exact."""
    probes = counts.shape[1] - 1
    size_a, size_b = counts[a, probes], counts[b, probes]
    total = 0.0
    for p in range(probes):
        total += counts[a, p] * size_b + counts[b, p] * (size_a - 2 * counts[a, p])
    return total / (size_a * size_b)


@compiled(fastmath={"reassoc", "contract"})
def _nearest(
    counts: np.ndarray, bits: np.ndarray, cluster: np.ndarray, own: int, live: int
) -> tuple[int, float]:
    bounds = np.zeros(live, np.int32)  # twice the least possible mean mismatches
    for word in range(bits.shape[1]):
        majority, unanimous = bits[0, word], bits[1, word]
        own_majority, own_unanimous = majority[own], unanimous[own]
        for j in range(live):
            differ = majority[j] ^ own_majority
            bounds[j] += popcount(differ) + popcount(differ & unanimous[j] & own_unanimous)
    bounds[own] = np.iinfo(np.int32).max

    lows = np.empty(-(-live // BLOCK), np.int32)
    for k in range(len(lows)):
        block = bounds[k * BLOCK : (k + 1) * BLOCK]
        low = block[0]
        for j in range(len(block)):
            low = min(low, block[j])
        lows[k] = low

    best, least = -1, float(counts.shape[1])
    first = np.argmin(lows)  # start where the nearest is likeliest
    for step in range(len(lows)):
        k = first if step == 0 else step - (step <= first)
        if lows[k] > 2 * least * TIE:
            continue
        for j in range(k * BLOCK, min((k + 1) * BLOCK, live)):
            if bounds[j] <= 2 * least * TIE:
                mean = _mismatches(counts, cluster[own], cluster[j])
                if mean * TIE < least or (mean <= least * TIE and cluster[j] < best):
                    best, least = cluster[j], mean
    return best, least / (counts.shape[1] - 1)


@compiled()
def _join(
    counts: np.ndarray,
    bits: np.ndarray,
    cluster: np.ndarray,
    slot: np.ndarray,
    a: int,
    b: int,
    last: int,
) -> None:
    for p in range(counts.shape[1]):
        counts[a, p] += counts[b, p]
    size = counts[a, -1]
    for word in range(bits.shape[1]):
        majority = unanimous = 0
        for bit in range(min(64, counts.shape[1] - 1 - 64 * word)):
            ones = counts[a, 64 * word + bit]
            majority |= int(2 * ones > size) << bit
            unanimous |= int(ones == 0 or ones == size) << bit
        bits[0, word, slot[a]], bits[1, word, slot[a]] = majority, unanimous
        for plane in range(2):  # the last slot fills the gap that b leaves
            bits[plane, word, slot[b]] = bits[plane, word, last]
    cluster[slot[b]] = cluster[last]
    slot[cluster[last]] = slot[b]
