"""A clustering run's tree as Newick and NEXUS files."""

from pathlib import Path

from ..store import Run, Warehouse
from ..trees import load_tree
from .newick import newick
from .nexus import nexus


def export(warehouse: Warehouse, run: Run, folder: Path) -> list[Path]:
    tree = load_tree(warehouse, run)
    probes = warehouse.frame("SELECT probe FROM tree_probes ORDER BY position", [run])["probe"]
    fingerprints = dict(warehouse.rows("SELECT sample, fingerprint FROM tree_leaves", [run]))
    texts = {
        folder / "tree.nex": nexus(tree, probes.to_list(), fingerprints),
        folder / "tree.nwk": newick(tree),
    }
    for path, text in texts.items():
        path.write_text(text, "utf-8", newline="\n")
    return list(texts)
