"""Mean distances between clusters for any distance, without a distance matrix.

A cluster's row holds its summed distance to every other cluster. Rows are made when first
needed, brought up to date by replaying the joins since, and dropped when memory is short.
"""

from collections.abc import Callable

import numpy as np

from ...transforms.compiled import compiled
from .bits import distances_to, planes

# Means within this ratio are tied: equal fractions may differ by rounding.
TIE = 1 + 1e-11

ROW_BYTES = 512 * 2**20


class RowClusters:
    """Clusters of weighted items. `distances(i)` returns a new row of distances from item i."""

    def __init__(self, distances: Callable[[int], np.ndarray], weights: np.ndarray) -> None:
        self.distances = distances
        self.weights = weights
        self.shares = 1 / weights  # of one member in its cluster
        self.members = [[i] for i in range(len(weights))]
        self.joins = np.empty((len(weights), 2), np.uint32)
        self.joined = 0
        self.rows: dict[int, tuple[np.ndarray, int]] = {}  # and how many joins each has seen
        self.capacity = max(ROW_BYTES // weights.nbytes, 4)

    @classmethod
    def of_matrix(cls, matrix: np.ndarray) -> "RowClusters":
        return cls(lambda i: matrix[i].astype(float), np.ones(len(matrix)))

    @classmethod
    def of_fingerprints(cls, fingerprints: np.ndarray, weights: np.ndarray) -> "RowClusters":
        bits = planes(fingerprints)

        def distances(i: int) -> np.ndarray:
            row = np.empty(len(weights))
            distances_to(bits, i, bits, row)
            return row

        return cls(distances, weights)

    def nearest(self, a: int) -> tuple[int, float]:
        row = self._row(a)
        b = _least(row, self.shares)
        return b, float(row[b] * self.shares[a] * self.shares[b])

    def join(self, a: int, b: int) -> None:
        row = self._row(a)
        row += self._row(b)
        self.rows[a] = row, self.joined
        del self.rows[b]
        self.members[a] += self.members[b]
        self.members[b] = []
        self.shares[a] = 1 / round(1 / self.shares[a] + 1 / self.shares[b])
        self.joins[self.joined] = a, b
        self.joined += 1

    def _row(self, a: int) -> np.ndarray:
        row, seen = self.rows.get(a) or (self._new_row(a), 0)
        if seen < self.joined:
            _replay(row, self.joins, seen, self.joined)
        self.rows[a] = row, self.joined
        return row

    def _new_row(self, a: int) -> np.ndarray:
        if len(self.rows) >= self.capacity:  # small clusters are the cheapest to make again
            by_size = sorted(self.rows, key=lambda cluster: len(self.members[cluster]))
            for cluster in by_size[: self.capacity // 4]:
                del self.rows[cluster]
        row = np.zeros(len(self.weights))
        for item in self.members[a]:
            _add(row, self.distances(item), self.weights, item)
        row[a] = np.inf
        return row


@compiled()
def _add(row: np.ndarray, distances: np.ndarray, weights: np.ndarray, item: int) -> None:
    weight = weights[item]
    for j in range(len(row)):
        row[j] += distances[j] * weights[j] * weight


@compiled()
def _replay(row: np.ndarray, joins: np.ndarray, start: int, stop: int) -> None:
    for step in range(start, stop):
        a, b = joins[step, 0], joins[step, 1]
        row[a] += row[b]
        row[b] = np.inf


@compiled()
def _least(row: np.ndarray, shares: np.ndarray) -> int:
    """Return the first index whose mean is tied with the least."""
    block = 256
    lows = np.empty(-(-len(row) // block), np.int64)
    for k in range(len(lows)):
        sums, scales = row[k * block : (k + 1) * block], shares[k * block : (k + 1) * block]
        low = np.iinfo(np.int64).max
        for j in range(len(sums)):  # non-negative floats sort as their bits do, which vectorizes
            low = min(low, np.float64(sums[j] * scales[j]).view(np.int64))
        lows[k] = low
    means = lows.view(np.float64)
    limit = np.int64(lows.min()).view(np.float64) * TIE
    j = 0
    while means[j // block] > limit:
        j += block
    while row[j] * shares[j] > limit:
        j += 1
    return j
