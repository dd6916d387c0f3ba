"""Mean distances between clusters of fully called fingerprints, in linear memory.

If a probe is 1 in shares f and g of two clusters, f + g − 2fg of their pairs differ there. That
is at least the first cluster's minority share; plus half its majority's lead, |1 − 2f|, if the
other's majority differs; plus the whole lead if that one is unanimous. So population counts
bound a distance from below, and few distances need computing.
"""

import numpy as np

from ...transforms.compiled import compiled
from .bits import pack, popcount
from .cluster_rows import TIE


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


@compiled(fastmath={"reassoc", "contract"})
def _nearest(
    counts: np.ndarray, bits: np.ndarray, cluster: np.ndarray, own: int, live: int
) -> tuple[int, float]:
    """Search in mean mismatches. Their sums are of whole numbers, so they are exact."""
    probes = counts.shape[1] - 1
    ones, size = counts[cluster[own], :probes], counts[cluster[own], probes]
    weights, leads, total, minority = np.empty(probes), np.empty(probes), 0.0, 0.0
    for p in range(probes):
        weights[p] = size - 2 * ones[p]
        leads[p] = abs(weights[p]) / size
        total += ones[p]
        minority += (1 - leads[p]) / 2

    def mismatches(other: int) -> float:
        differing = total * counts[other, probes]
        for p in range(probes):
            differing += weights[p] * counts[other, p]
        return differing / (size * counts[other, probes])

    lead, bounds = _bounds(bits, own, live, leads)
    likeliest = np.int64(bounds[0]) << 32
    for j in range(live):
        likeliest = min(likeliest, np.int64(bounds[j]) << 32 | j)
    best = int(cluster[likeliest & 0xFFFFFFFF])
    least = mismatches(best)
    limit = np.int32(2 * (least * TIE - minority) / lead)
    hits = np.zeros(-(-live // 8) * 8, np.uint8)
    for j in range(live):
        hits[j] = bounds[j] <= limit
    for k, eight in enumerate(hits.view(np.int64)):  # most are all zero
        while eight:
            j = 8 * k + popcount((eight & -eight) - 1) // 8
            eight &= eight - 1
            if bounds[j] <= limit:
                mean = mismatches(int(cluster[j]))
                if mean * TIE < least or (mean <= least * TIE and cluster[j] < best):
                    best, least = int(cluster[j]), mean
                    limit = np.int32(2 * (least * TIE - minority) / lead)
    return best, least / probes


@compiled()
def _bounds(bits: np.ndarray, own: int, live: int, leads: np.ndarray) -> tuple[float, np.ndarray]:
    """Choose a lead, and count each slot's half leads over the probes where `own` has as much."""
    lead, most = 1.0, 0.0
    for candidate in (1.0, 0.875, 0.75, 0.5):
        reach = 0.0
        for p in range(len(leads)):
            reach += candidate * (leads[p] >= candidate)
        if reach > most:
            lead, most = candidate, reach
    bounds = np.zeros(live, np.int32)
    for word in range(bits.shape[1]):
        majority, unanimous = bits[0, word], bits[1, word]
        own_majority, clear = majority[own], 0
        for bit in range(min(64, len(leads) - 64 * word)):
            clear |= int(leads[64 * word + bit] >= lead) << bit
        for j in range(live):
            differ = (majority[j] ^ own_majority) & clear
            bounds[j] += popcount(differ) + popcount(differ & unanimous[j])
    bounds[own] = np.iinfo(np.int32).max
    return lead, bounds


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
