"""Maximum agreement subtrees of trees with any degrees, rooted or unrooted.

Steel and Warnow's dynamic program: the agreement of two subtrees is that of one with a child of
the other, or the best matching of their children. The first tree is taken a node at a time, each
with one row over the subtrees of the second. Unrooted, those are the subtrees of every rooting.

A cell is one integer, size << 42 | node << 21 | subtree, that names where its leaves were
matched. So rows can be dropped once used, and the leaves are still found at the end.
"""

from itertools import chain

import numpy as np

from ...transforms.compiled import compiled
from .tree import Tree

SIZE, NODE, MASK = 42, 21, 2**21 - 1


def agreeing_leaves(first: Tree, second: Tree, *, rooted: bool) -> np.ndarray:
    """Return the sorted leaves of one largest subtree that both trees induce."""
    if first.leaves <= (2 if rooted else 3):
        return np.arange(first.leaves)
    subtrees = second.children if rooted else _every_rooting(second)
    bounds = np.cumsum([0, *map(len, subtrees)], dtype=np.uint32)
    parts = np.fromiter(chain.from_iterable(subtrees), np.uint32)
    scratch = np.empty((len(parts), 2), np.int64)
    rows: dict[int, np.ndarray] = {}
    matches: dict[int, np.ndarray] = {}
    for node in range(first.leaves, first.root + 1):
        children = first.children[node]
        inner = [rows.pop(child) for child in children if child >= first.leaves]
        below = np.array(inner, np.int64).reshape(len(inner), len(subtrees))
        tips = np.array(children[: len(children) - len(inner)], np.int64)
        rows[node], found = _row(node, tips, below, bounds, parts, scratch)
        matches[node] = scratch[:found].copy()

    leaves, cells = [], [int(rows[first.root].max())]
    for cell in cells:
        node = cell >> NODE & MASK
        if node < first.leaves:
            leaves.append(node)
        else:
            cells += matches[node][matches[node][:, 0] == cell & MASK, 1].tolist()
    return np.sort(leaves)


def _every_rooting(tree: Tree) -> list[list[int]]:
    """List the subtrees of every rooting, each as its children, children first.

    The rest of the tree, seen from a leaf, is stood in for by the whole tree rooted at the leaf's
    parent. The leaf cannot be matched twice, and a node with many leaves costs no more than two.
    """
    subtrees = list(tree.children)
    around = {tree.root: tree.children[tree.root]}
    for node in range(tree.root, tree.leaves - 1, -1):
        whole = len(subtrees)
        subtrees.append(around[node])
        for child in tree.children[node]:
            rest = whole
            if child >= tree.leaves:
                rest = len(subtrees)
                subtrees.append([other for other in around[node] if other != child])
                around[child] = [*tree.children[child], rest]
            subtrees.append([child, rest])
    return subtrees


@compiled()
def _row(
    node: int,
    tips: np.ndarray,
    below: np.ndarray,
    bounds: np.ndarray,
    parts: np.ndarray,
    matches: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Return a node's row, from its leaf children and the rows of its other children.

    New matchings are listed in `matches` as (subtree, cell); their count is returned too.
    """
    row = np.zeros(len(bounds) - 1, np.int64)
    tip = np.zeros(len(row), np.int64)  # one of `tips` in each subtree, as a cell
    for leaf in tips:
        row[leaf] = tip[leaf] = 1 << SIZE | leaf << NODE
    for child in below:
        for subtree in range(len(row)):
            row[subtree] = max(row[subtree], child[subtree])
    found = 0
    for subtree in range(np.searchsorted(bounds, 1) - 1, len(row)):
        best, any_tip, total, greedy = row[subtree], 0, 0, 0
        for k in range(bounds[subtree], bounds[subtree + 1]):
            best, any_tip = max(best, row[parts[k]]), max(any_tip, tip[parts[k]])
            total += row[parts[k]] >> SIZE
            greedy += tip[parts[k]] >> SIZE
        tip[subtree], row[subtree] = any_tip, best
        if total <= best >> SIZE:  # no matching can exceed the total
            continue
        for r in range(len(below)):
            gain = 0
            for k in range(bounds[subtree], bounds[subtree + 1]):
                gain = max(gain, (below[r, parts[k]] >> SIZE) - (tip[parts[k]] >> SIZE))
            greedy += gain
        if greedy > best >> SIZE:  # nor what it would be if each child had its first choice
            cells = _match(below, tip, parts[bounds[subtree] : bounds[subtree + 1]])
            size = 0
            for cell in cells:
                size += cell >> SIZE
            if size > best >> SIZE:
                row[subtree] = size << SIZE | node << NODE | subtree
                for cell in cells:
                    if cell:
                        matches[found, 0], matches[found, 1] = subtree, cell
                        found += 1
    return row, found


@compiled()
def _match(below: np.ndarray, tip: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Give each column a cell, of a row of its own or of a tip, for the greatest total size."""
    cells = np.empty(len(columns), np.int64)
    gain = np.zeros((len(below), max(len(columns), len(below))), np.int64)
    for c in range(len(columns)):
        cells[c] = tip[columns[c]]
        for r in range(len(below)):
            gain[r, c] = max(0, (below[r, columns[c]] >> SIZE) - (cells[c] >> SIZE))
    owner = _assign(gain)
    for c in range(len(columns)):
        if owner[c] >= 0 and gain[owner[c], c] > 0:
            cells[c] = below[owner[c], columns[c]]
    return cells


@compiled()
def _assign(gain: np.ndarray) -> np.ndarray:
    """The Hungarian method, with no more rows than columns. Return each column's row, or −1."""
    rows, columns = gain.shape
    work = np.zeros((6, columns + 1), np.int64)  # the extra column is where each path starts
    owner, price, profit = work[0], work[1], work[2]
    slack, came_from, seen = work[3], work[4], work[5]
    owner[:] = -1
    for row in range(rows):
        column, owner[columns] = columns, row
        slack[:], seen[:] = 1 << 60, 0
        while owner[column] >= 0:
            seen[column], r = 1, owner[column]
            step, following = 1 << 60, 0
            for c in range(columns):
                if not seen[c]:
                    if profit[r] + price[c] - gain[r, c] < slack[c]:
                        slack[c], came_from[c] = profit[r] + price[c] - gain[r, c], column
                    if slack[c] < step or (slack[c] == step and owner[c] < 0):
                        step, following = slack[c], c
            for c in range(columns + 1):
                if seen[c]:
                    profit[owner[c]] -= step
                    price[c] += step
                else:
                    slack[c] -= step
            column = following
        while column != columns:
            owner[column], column = owner[came_from[column]], came_from[column]
    return owner
