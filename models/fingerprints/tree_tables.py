"""Writes a UPGMA tree, of clones or of any samples, to the tree tables."""

import numpy as np
import polars as pl

from ...warehouse.draft import Draft
from .tree import Dendrogram


def write_tree(
    draft: Draft,
    tree: Dendrogram,
    leaves: pl.DataFrame,
    *,
    cut: float,
    left_out: pl.DataFrame | None = None,
) -> np.ndarray:
    """Write `tree_nodes` and `tree_leaves`, and return each leaf's group at the cut.

    `leaves` has a row for each leaf in order: `sample`, `role` and any other columns of
    `tree_leaves`. `left_out` has the same for what could not be placed.
    """
    groups = tree.groups(cut)
    nodes = pl.DataFrame(
        {
            "node": np.arange(len(tree.parent)),
            "parent": pl.Series(tree.parent).replace(-1, None),
            "sample": leaves["sample"].extend_constant(None, len(tree.parent) - tree.leaves),
            "height": tree.height,
            "branch_length": tree.lengths,
            "leaves": tree.sizes,
            "position": tree.starts,
        }
    )
    draft.write("tree_nodes", nodes)
    places = nodes.head(tree.leaves).select("node", "position", group_id=pl.Series(groups))
    draft.write("tree_leaves", leaves.hstack(places))
    if left_out is not None:
        draft.write("tree_leaves", left_out)
    return groups
