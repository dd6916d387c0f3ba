"""The tree in a NEXUS file, as PAUP, MrBayes, FigTree and ape write it."""

import re
from dataclasses import replace

from ..messages import UserError
from .newick import NamedTree, leaves_by_name, parse_newick

_QUOTED = r"'(?:[^']|'')*+'"
_COMMAND = re.compile(rf"\s*+(\w*+)((?:{_QUOTED}|[^;'])*+;)")
_TREE_NAME = re.compile(rf"(?:{_QUOTED}|[^='])*+=")
_ENTRY = re.compile(rf"(?:{_QUOTED}|[^,;'])++")
_WORD = re.compile(rf"{_QUOTED}|[^\s,;']+")
_MARK = re.compile(r"[\[\]']")


def is_nexus(text: str) -> bool:
    return text.lstrip()[:6].upper() == "#NEXUS"


def parse_nexus(text: str, source: str) -> NamedTree:
    """Parse the file's one tree. A leaf is a key of TRANSLATE, a name, or a place in TAXLABELS."""
    text = _without_comments(text)
    labels, translation, trees = [], {}, []
    place = text.index("#") + len("#NEXUS")
    while command := _COMMAND.match(text, place):
        word, body, place = command[1].lower(), command[2], command.end()
        if word == "taxlabels":
            labels = _words(body)
        elif word == "translate":
            entries = filter(None, map(_words, _ENTRY.findall(body)))
            translation = {key: " ".join(name) or key for key, *name in entries}  # ape never quotes
        elif word in ("tree", "utree") and (name := _TREE_NAME.match(body)):
            trees.append((command.start(2) + name.end(), place))
    if not trees:
        raise UserError(
            f"{source}: this NEXUS file has no whole TREE command. Save the tree in it."
        )
    if len(trees) > 1:
        raise UserError(f"{source}: it holds {len(trees):,} trees. Save one, or their consensus.")
    start, end = trees[0]
    tree = parse_newick("\n" * text.count("\n", 0, start) + text[start:end], source)
    if not translation and not tree.leaves.keys() <= set(labels):
        translation = {str(number): label for number, label in enumerate(labels, 1)}
    names = [(translation.get(name, name), node) for name, node in tree.leaves.items()]
    return replace(tree, leaves=leaves_by_name(names, source))


def _words(text: str) -> list[str]:
    return [w[1:-1].replace("''", "'") if w[0] == "'" else w for w in _WORD.findall(text)]


def _without_comments(text: str) -> str:
    """Drop comments, which nest and may hold apostrophes, but keep their line ends."""
    kept, start, depth, in_quotes = [], 0, 0, False
    for mark in _MARK.finditer(text):
        if mark[0] == "'" and not depth:
            in_quotes = not in_quotes
        elif mark[0] == "[" and not in_quotes:
            if not depth:
                kept.append(text[start : mark.start()])
                start = mark.start()
            depth += 1
        elif mark[0] == "]" and depth:
            depth -= 1
            if not depth:
                kept.append("\n" * text.count("\n", start, mark.start()))
                start = mark.end()
    return "".join(kept) + ("" if depth else text[start:])
