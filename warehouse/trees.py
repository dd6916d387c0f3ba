"""A clustering run's tree, as Newick readers and writers hold one."""

from .readers.newick import NamedTree
from .store import Run, Warehouse


def load_tree(warehouse: Warehouse, run: Run) -> NamedTree:
    query = "SELECT parent, branch_length, sample FROM tree_nodes ORDER BY node"
    nodes = warehouse.frame(query, [run])
    leaves = {name: node for node, name in enumerate(nodes["sample"].drop_nulls().to_list())}
    parent = nodes["parent"].fill_null(-1).to_list()
    return NamedTree(parent, nodes["branch_length"].to_list(), leaves)
