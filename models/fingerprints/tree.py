"""Rooted trees as arrays of parents. Nothing here recurses, so depth has no limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Tree:
    """Nodes 0 to `leaves` − 1 are the leaves. Children precede parents; the root's parent is −1."""

    parent: np.ndarray
    leaves: int

    @property
    def root(self) -> int:
        return len(self.parent) - 1

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parent]
        for node, parent in enumerate(self.parent[:-1].tolist()):
            children[parent].append(node)
        return children

    @cached_property
    def sizes(self) -> list[int]:
        """The number of leaves under each node."""
        return self.totals([1] * self.leaves)

    @cached_property
    def starts(self) -> list[int]:
        """Where each node's leaves start, counting from 0, when the tree is drawn."""
        starts, sizes = [0] * len(self.parent), self.sizes
        for node in range(self.root, self.leaves - 1, -1):
            position = starts[node]
            for child in self.children[node]:
                starts[child] = position
                position += sizes[child]
        return starts

    def totals(self, values: Sequence[int]) -> list[int]:
        """Sum the leaves' values under each node."""
        totals = [*values] + [0] * (len(self.parent) - self.leaves)
        for node, parent in enumerate(self.parent[:-1].tolist()):
            totals[parent] += totals[node]
        return totals

    def lowest(self, values: Sequence[int]) -> list[int]:
        """Return the least of the leaves' values under each node."""
        lowest = [*values] + [max(values)] * (len(self.parent) - self.leaves)
        for node, parent in enumerate(self.parent[:-1].tolist()):
            if lowest[node] < lowest[parent]:
                lowest[parent] = lowest[node]
        return lowest

    def rerooted(self, leaf: int) -> "Tree":
        """Return the same unrooted tree, with the root on the branch to `leaf`."""
        parent = [*self.parent.tolist(), -1]
        below, node = len(parent) - 1, leaf
        while node >= 0:
            parent[node], below, node = below, node, parent[node]
        return canonical(parent, {i: i for i in range(self.leaves)})


@dataclass(frozen=True)
class Dendrogram(Tree):
    """A tree from UPGMA. A node's height is half the mean distance between its children."""

    height: np.ndarray

    @property
    def lengths(self) -> np.ndarray:
        """The length of the branch above each node; 0 for the root."""
        return self.height[self.parent] - self.height

    def groups(self, cut: float) -> np.ndarray:
        """Return each leaf's group: the largest clusters joined at a distance of `cut` or less.

        Groups are numbered from 1, largest first, then in drawing order.
        """
        within = (2 * self.height <= cut * (1 + 1e-9)).tolist()
        top = list(range(len(self.parent)))
        for node, parent in reversed(list(enumerate(self.parent[:-1].tolist()))):
            if within[parent]:
                top[node] = top[parent]
        tops, group = np.unique(top[: self.leaves], return_inverse=True)
        order = np.lexsort((np.take(self.starts, tops), -np.take(self.sizes, tops)))
        return np.argsort(order)[group] + 1

    def topology(self) -> Tree:
        """Return the tree without its branches of length zero, whose order only ties decided."""
        return canonical(
            self.parent.tolist(), {i: i for i in range(self.leaves)}, self.lengths == 0
        )


def canonical(parent: list[int], leaf: dict[int, int], empty: np.ndarray | None = None) -> Tree:
    """Build the one `Tree` that stands for a topology, from parents in any order.

    `leaf` numbers the leaf nodes to keep, from 0. Other leaves are pruned, nodes with one child
    are dropped, and the inner branches marked `empty` are collapsed. Inner nodes are numbered
    depth first, through the larger child first.
    """
    children: list[list[int]] = [[] for _ in parent]
    order = [parent.index(-1)]
    for node, above in enumerate(parent):
        if above >= 0:
            children[above].append(node)
    for node in order:
        order += children[node]

    collapse = [False] * len(parent) if empty is None else empty.tolist()
    # What each node hands to its parent: clades as (−size, lowest leaf, subclades).
    handed: list[list[tuple]] = [[] for _ in parent]
    for node in reversed(order):
        clades = handed[node]
        if node in leaf:
            clades.append((-1, leaf[node], -1))
        elif len(clades) > 1 and (parent[node] < 0 or not collapse[node]):
            clades.sort()
            clades = [(sum(c[0] for c in clades), min(c[1] for c in clades), node)]
        if parent[node] < 0:
            return _numbered(clades[0], handed, len(leaf))
        siblings = handed[parent[node]]
        if len(siblings) < len(clades):  # extend the longer list, or ladders take quadratic time
            siblings, clades = clades, siblings
        handed[parent[node]] = siblings
        siblings += clades
    raise AssertionError("the root comes last")


def _numbered(root: tuple, below: list[list[tuple]], leaves: int) -> Tree:
    """Number clades in post-order, by counting down along a pre-order from the right."""
    parent, inner, stack = [-1] * leaves, [], [(root, -1)]
    while stack:
        (_, lowest, node), above = stack.pop()
        if node < 0:
            parent[lowest] = above
        else:
            stack += [(clade, len(inner)) for clade in below[node]]
            inner.append(above)
    visits = np.array(parent + inner[::-1])
    return Tree(np.where(visits < 0, -1, len(visits) - 1 - visits), leaves)
