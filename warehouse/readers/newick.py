"""Newick trees. Read here because Biopython's parser passes over malformed text in silence."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from ..messages import UserError, some

_TOKEN = re.compile(
    r"(?:\s+|\[[^\]]*\])*+"  # blanks and comments
    r"(?:(?P<mark>[(),:;])|'(?P<quoted>(?:[^']|'')*+)'|(?P<word>[^\s()\[\],:;']+)|(?P<other>.|\Z))",
)


@dataclass(frozen=True)
class NamedTree:
    """Nodes in any order: each one's parent (−1 for the root) and branch length (NaN if none)."""

    parent: list[int]
    length: list[float]
    leaves: dict[str, int]  # name to node


def parse_newick(text: str, source: str) -> NamedTree:
    """Parse one tree. Names stay as typed, underscores too; inner labels are skipped."""
    parent, length, names = [-1], [math.nan], []
    node, state = 0, "start"  # then "closed", "named", "colon", "measured" and "end"
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        value = token[kind]
        mark = value if kind == "mark" else None
        complete = state in ("closed", "named", "measured")
        if mark == "(" and state == "start":
            parent.append(node)
        elif mark == "," and complete and node:
            parent.append(parent[node])
        elif mark == ")" and complete and node:
            node, state = parent[node], "closed"
        elif mark == ":" and state in ("closed", "named"):
            state = "colon"
        elif mark == ";" and complete and not node:
            state = "end"
        elif kind == "word" and state == "colon" and _is_number(value):
            length[node], state = float(value), "measured"
        elif kind in ("word", "quoted") and (state == "closed" or (state == "start" and value)):
            if state == "start":
                names.append((value.replace("''", "'"), node))
            state = "named"
        elif kind == "other" and not value and state == "end":
            break
        else:
            line = text.count("\n", 0, token.start(kind)) + 1
            found = f"'{value}'" if kind == "quoted" else value
            raise UserError(f"{source}, line {line}: {_problem(state, found)}")
        if len(parent) > len(length):
            length.append(math.nan)
            node, state = len(parent) - 1, "start"
    return NamedTree(parent, length, leaves_by_name(names, source))


def leaves_by_name(names: list[tuple[str, int]], source: str) -> dict[str, int]:
    if repeated := [name for name, n in Counter(name for name, _ in names).items() if n > 1]:
        raise UserError(f"{source}: leaves share a name: {some(repeated)}. Give each its own.")
    return dict(names)


def _is_number(word: str) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False


def _problem(state: str, found: str) -> str:
    if state == "end":
        return "more follows the first tree. Keep one tree in the file."
    if not found:
        return "the file ends before the tree's closing ';'. Is it a whole Newick file?"
    expected = {"start": "a leaf's name or '('", "colon": "a branch length"}
    return (
        f"expected {expected.get(state, 'the next branch or the end of a clade')}, "
        f"but found {found[:40]!r}. Check that this is Newick, that its brackets pair up, "
        "and that names with blanks or punctuation are in single quotes."
    )
