"""Trees as Newick text."""

import math
import re

from ..readers.newick import NamedTree


def quoted(name: str) -> str:
    """Quote a name unless it is plain. Unquoted, other programs read an underscore as a blank."""
    return name if re.fullmatch(r"[A-Za-z0-9.]+", name) else "'" + name.replace("'", "''") + "'"


def newick(tree: NamedTree) -> str:
    """Write a tree of any depth, with children in the order of their nodes."""
    children: dict[int, list[int]] = {}
    for node, parent in enumerate(tree.parent):
        children.setdefault(parent, []).append(node)
    names = {node: name for name, node in tree.leaves.items()}
    text: list[str] = []
    stack: list[int | str] = [";\n", *children[-1]]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            text.append(node)
            continue
        if tree.parent[node] >= 0 and not math.isnan(tree.length[node]):
            stack.append(f":{tree.length[node]:.12g}")
        if node in names:
            text.append(quoted(names[node]))
        else:
            stack.append(")")
            for child in reversed(children[node]):
                stack += [child, ","]
            stack[-1] = "("
    return "".join(text)
