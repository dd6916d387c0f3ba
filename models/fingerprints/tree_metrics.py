"""The paper's four measures of how far two trees on the same leaves agree."""

from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from ...warehouse.messages import UserError
from .agreement import agreeing_leaves
from .tree import Tree, canonical

MOST_LEAVES = 120_000


@dataclass(frozen=True)
class Comparison:
    """`agreeing` lists the leaves of one maximum agreement subtree."""

    leaves: int
    agreeing: np.ndarray
    symdiff: int
    displacement: float

    @property
    def metrics(self) -> dict[str, float]:
        agd1 = self.leaves - len(self.agreeing)
        return {
            "agree": len(self.agreeing),
            "symdiff": self.symdiff,
            "agd1": agd1,
            "agd": agd1 + self.displacement,
        }


def require_comparable(leaves: int) -> None:
    if leaves > MOST_LEAVES:
        raise UserError(
            f"Trees of {leaves:,} leaves are past the limit of {MOST_LEAVES:,} for a comparison. "
            "Compare a subset of the clones."
        )


def compare(first: Tree, second: Tree, *, rooted: bool) -> Comparison:
    """Compare two canonical trees. The result does not depend on which is given first."""
    if not rooted:
        first, second = first.rerooted(0), second.rerooted(0)
    first, second = sorted((first, second), key=lambda tree: tree.parent.tolist())
    symdiff = _symdiff(first, second)
    if symdiff == 0:
        return Comparison(first.leaves, np.arange(first.leaves), 0, 0.0)
    agreeing = agreeing_leaves(first, second, rooted=rooted)
    if not rooted:
        first, second = first.rerooted(agreeing[0]), second.rerooted(agreeing[0])
    return Comparison(first.leaves, agreeing, symdiff, _displacement(first, second, agreeing))


def _symdiff(first: Tree, second: Tree) -> int:
    """Count the clades that only one tree has. Those of the first are runs of its leaves (Day)."""
    position = first.starts[: first.leaves]
    clades = set(zip(first.starts, first.sizes, strict=True))
    lows, highs = second.lowest(position), second.lowest([-p for p in position])
    shared = sum(
        (low, size) in clades and -high - low + 1 == size
        for low, high, size in zip(lows, highs, second.sizes, strict=True)
    )
    return len(first.parent) + len(second.parent) - 2 * shared


def _displacement(first: Tree, second: Tree, agreeing: np.ndarray) -> float:
    """Our fraction in AgD: how far apart the two trees attach a pruned leaf, on average.

    A leaf attaches at the smallest clade of the agreement subtree that shares an ancestor with it.
    Distance is in branches of that subtree, over its number of nodes, so it stays below 1.
    """
    number = {leaf: i for i, leaf in enumerate(agreeing.tolist())}
    subtree = canonical(first.parent.tolist(), number)
    keys = zip(subtree.lowest(range(len(number))), subtree.sizes, strict=True)
    node_of = {key: node for node, key in enumerate(keys)}

    def attachments(tree: Tree) -> np.ndarray:
        lowest = tree.lowest([number.get(leaf, len(number)) for leaf in range(tree.leaves)])
        sizes = tree.totals([leaf in number for leaf in range(tree.leaves)])
        parent, place = tree.parent.tolist(), [0] * len(sizes)
        for node in range(tree.root, -1, -1):
            place[node] = node_of[lowest[node], sizes[node]] if sizes[node] else place[parent[node]]
        return np.array(place[: tree.leaves])

    branches = _path_lengths(subtree.parent, attachments(first), attachments(second))
    return branches / max(first.leaves - len(number), 1) / len(subtree.parent)


@compiled()
def _path_lengths(parent: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> int:
    total = 0
    for k in range(len(starts)):
        a, b = starts[k], ends[k]
        while a != b:  # the lower number cannot be the other's ancestor
            a, b = parent[min(a, b)], max(a, b)
            total += 1
    return total
