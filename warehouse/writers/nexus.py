"""Fingerprints and their tree as a NEXUS file, for PAUP and its kin."""

from collections.abc import Mapping, Sequence

from ..readers.newick import NamedTree
from .newick import newick, quoted


def nexus(tree: NamedTree, probes: Sequence[str], fingerprints: Mapping[str, str]) -> str:
    """Write the taxa, their calls (N as missing) if there are probes, and the rooted tree."""
    # NEXUS reads a bare number as a taxon's position, so the tree goes through a translation table.
    labels = [f"'{name}'" if name.isdigit() else quoted(name) for name in tree.leaves]
    numbered = {str(i): node for i, node in enumerate(tree.leaves.values(), 1)}
    lines = [
        "#NEXUS",
        "BEGIN TAXA;",
        f"  DIMENSIONS NTAX={len(labels)};",
        f"  TAXLABELS {' '.join(labels)};",
        "END;",
    ]
    if probes:
        characters = (f"{i} {quoted(probe)}" for i, probe in enumerate(probes, 1))
        rows = zip(labels, tree.leaves, strict=True)
        lines += [
            "BEGIN CHARACTERS;",
            f"  DIMENSIONS NCHAR={len(probes)};",
            '  FORMAT DATATYPE=STANDARD SYMBOLS="01" MISSING=?;',
            f"  CHARSTATELABELS {', '.join(characters)};",
            "  MATRIX",
            *(f"    {label} {fingerprints[name].replace('N', '?')}" for label, name in rows),
            "  ;",
            "END;",
        ]
    lines += [
        "BEGIN TREES;",
        "  TRANSLATE",
        ",\n".join(f"    {i} {label}" for i, label in enumerate(labels, 1)),
        "  ;",
        f"  TREE upgma = [&R] {newick(NamedTree(tree.parent, tree.length, numbered))}END;",
    ]
    return "\n".join(lines) + "\n"
