"""UPGMA by a nearest-neighbour chain, under one tie rule.

Items are numbered, and a cluster takes the lowest number among its members. Of the pairs at the
least distance, the one with the lowest numbers joins first. Average linkage is reducible under
that order, so the chain gives the same tree as joining the closest pair again and again.
"""

from typing import Protocol

import numpy as np

from .bits import distinct
from .cluster_frequencies import FrequencyClusters
from .cluster_rows import TIE, RowClusters
from .codes import N
from .tree import Dendrogram


class Clusters(Protocol):
    """The clusters that are not yet joined, by number."""

    def nearest(self, a: int) -> tuple[int, float]:
        """Return the lowest-numbered cluster at the least mean distance from `a`, and that mean."""
        ...

    def join(self, a: int, b: int) -> None:
        """Move the members of `b` into `a`, where a < b."""


def cluster_fingerprints(fingerprints: np.ndarray, *, shuffle: int | None = None) -> Dendrogram:
    """Cluster rows of 0, 1 and N. Leaf i is row i, and identical rows are children of one node.

    Different fingerprints are numbered in dictionary order, so the order of rows has no effect.
    `shuffle` seeds a random numbering instead, which shows what ties alone can change.
    """
    kinds, kind = distinct(fingerprints)
    if shuffle is not None:
        order = np.random.default_rng(shuffle).permutation(len(kinds))
        kinds, kind = kinds[order], np.argsort(order)[kind]
    weights = np.bincount(kind).astype(float)
    if (kinds == N).any():
        return _chain(RowClusters.of_fingerprints(kinds, weights), kind)
    return _chain(FrequencyClusters(kinds, weights), kind)


def cluster_distances(distances: np.ndarray) -> Dendrogram:
    """Cluster by a square matrix. Leaf i is row i; sort the rows by name for a canonical tree."""
    return _chain(RowClusters.of_matrix(distances), np.arange(len(distances)))


def _chain(clusters: Clusters, item: np.ndarray) -> Dendrogram:
    """Join all items, where leaf i is a copy of `item[i]`. Heights are half the distances."""
    top, parent = _copies(item)
    height = [0.0] * len(parent)
    chain: list[int] = []
    for _ in range(len(top) - 1):
        chain = chain or [0]
        while True:
            nearest, distance = clusters.nearest(chain[-1])
            if nearest in chain:
                break
            chain.append(nearest)
        a, b = sorted((chain.pop(), chain.pop()))
        clusters.join(a, b)
        below = max(height[top[a]], height[top[b]])
        height.append(distance / 2 if distance / 2 > below * TIE else below)
        parent[top[a]] = parent[top[b]] = len(parent)
        top[a] = len(parent)
        parent.append(-1)
    return Dendrogram(np.array(parent), len(item), np.array(height))


def _copies(item: np.ndarray) -> tuple[list[int], list[int]]:
    """Give each item with several leaves a node. Return each item's node, and all parents."""
    several = np.bincount(item) > 1
    top = np.empty(len(several), np.int64)
    top[item] = np.arange(len(item))
    top[several] = len(item) + np.arange(several.sum())
    return top.tolist(), np.where(several[item], top[item], -1).tolist() + [-1] * int(several.sum())
