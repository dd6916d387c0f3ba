"""`compare-trees`: two trees, from clustering runs or from Newick or NEXUS files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...warehouse.clone_names import match_names
from ...warehouse.commit import build
from ...warehouse.draft import Draft
from ...warehouse.ingest import hash_files
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.provenance import Plan
from ...warehouse.readers.newick import NamedTree, parse_newick
from ...warehouse.readers.nexus import is_nexus, parse_nexus
from ...warehouse.readers.text import read_text
from ...warehouse.store import Run, Warehouse
from ...warehouse.trees import load_tree
from .tree import Tree, canonical
from .tree_metrics import compare, require_comparable


def compare_trees(
    warehouse: Warehouse,
    first: str,
    second: str,
    *,
    rooted: bool,
    shared: bool,
    collapse: bool,
    name: str | None,
) -> Run:
    """Compare two trees, on the leaves in both if `shared`, less zero branches if `collapse`."""
    sources = [_source(warehouse, given) for given in (first, second)]
    runs = [source for source in sources if isinstance(source, Run)]

    def fill(draft: Draft) -> None:
        a, b = (_load(warehouse, source, rooted) for source in sources)
        b = _spelled_as(b, a)
        names = sorted(a.leaves.keys() & b.leaves.keys())
        unshared = sorted(a.leaves.keys() ^ b.leaves.keys())
        if not names or (unshared and not shared):
            remedy = "--shared compares the rest." if names else "They have no leaf in common."
            raise UserError(f"{_only_in(first, a, b)}{_only_in(second, b, a)}{remedy}")
        require_comparable(len(names))
        found = compare(*(_topology(tree, names, collapse) for tree in (a, b)), rooted=rooted)
        agrees = np.isin(np.arange(len(names)), found.agreeing).tolist() + [None] * len(unshared)
        draft.write("compared_leaves", {"leaf": names + unshared, "agrees": agrees})
        metrics = {"leaves": len(names), **found.metrics}
        draft.write("metrics", [{"metric": k, "value": float(v)} for k, v in metrics.items()])

    options = {"rooted": rooted, "shared": shared, "collapse": collapse}
    plan = Plan(
        kind="compare-trees",
        dataset=runs[0].dataset if runs else "trees",
        parameters={"first": first, "second": second, **options},
        inputs=runs,
        files=hash_files([source for source in sources if isinstance(source, Path)]),
        name=name,
    )
    return build(warehouse, plan, fill)


def _source(warehouse: Warehouse, given: str) -> Run | Path:
    is_run, is_file = given in warehouse.run_names(), Path(given).is_file()
    if is_run and is_file:
        raise UserError(f"{given!r} is both a run and a file. Write ./{given}, or move the file.")
    if not is_run and not is_file:
        trees = [run.name for run in reversed(warehouse.runs(None, "cluster"))]
        raise UserError(f"{given!r} is neither a file nor a run. Runs with a tree: {some(trees)}.")
    return warehouse.run(given, "cluster") if is_run else Path(given)


def _load(warehouse: Warehouse, source: Run | Path, rooted: bool) -> NamedTree:
    if isinstance(source, Run):
        return load_tree(warehouse, source)
    text = read_text(source).decode()
    tree = (parse_nexus if is_nexus(text) else parse_newick)(text, str(source))
    if rooted and tree.parent.count(0) == 3:
        note(f"{source} has three branches at its base, as unrooted trees do: see --unrooted.")
    # Some programs write 0 for every length of a tree that has none.
    measured = any(length > 0 for length in tree.length)
    return tree if measured else replace(tree, length=[np.nan] * len(tree.length))


def _spelled_as(tree: NamedTree, other: NamedTree) -> NamedTree:
    """Rename the leaves that the other tree spells otherwise: PAUP and ape write blanks as `_`."""
    own, theirs = list(tree.leaves), list(other.leaves)
    renamed = {
        own[i]: theirs[j] for i, j in match_names(own, theirs).items() if own[i] != theirs[j]
    }
    if renamed:
        note(f"Taken for the same leaf: {some(map(' = '.join, renamed.items()), most=3)}.")
    return replace(tree, leaves={renamed.get(name, name): n for name, n in tree.leaves.items()})


def _only_in(label: str, tree: NamedTree, other: NamedTree) -> str:
    extra = sorted(tree.leaves.keys() - other.leaves.keys())
    leaves = count(len(extra), "leaf", "leaves")
    return f"Only {label} has {leaves}: {some(extra)}. " if extra else ""


def _topology(tree: NamedTree, names: list[str], collapse: bool) -> Tree:
    empty = np.array(tree.length) == 0 if collapse else None
    return canonical(tree.parent, {tree.leaves[name]: i for i, name in enumerate(names)}, empty)
