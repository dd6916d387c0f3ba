"""Matches the sequence names of tracks to those of the annotation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...warehouse.messages import UserError, some


@dataclass(frozen=True)
class Replicon:
    """A sequence as one source knows it: `extent` is the last position that it mentions."""

    name: str
    length: int | None
    extent: int
    circular: bool = False

    def __str__(self) -> str:
        return self.name if self.length is None else f"{self.name} ({self.length:,} bp)"


def match_names(tracks: Sequence[Replicon], annotation: Sequence[Replicon]) -> dict[str, str]:
    """Return the annotation's name for each track sequence that has one.

    Pairs form by equal names, then by names that differ in spelling alone, then by equal
    lengths, and last because nothing else fits: each only where there is one way to pair.
    """
    left, right = list(tracks), list(annotation)
    matched: dict[str, str] = {}
    rules: list[Callable[[Replicon], object]] = [
        lambda each: each.name,
        lambda each: _stem(each.name),
        lambda each: each.length,
        lambda each: "the only one left",
    ]
    for rule in rules:
        ours, theirs = _unique(left, rule), _unique(right, rule)
        pairs = [(ours[key], theirs[key]) for key in ours if key in theirs]
        matched |= {a.name: b.name for a, b in pairs if a.name == b.name or _fit(a, b)}
        taken = set(matched.values())
        left = [each for each in left if each.name not in matched]
        right = [each for each in right if each.name not in taken]
    if not matched or any(_fit(a, b) for a in left for b in right):
        raise UserError(
            "Cannot tell which sequences of the tracks are which in the annotation. "
            f"The tracks have: {some(left)}. The annotation has: {some(right)}. "
            "Give them the same names, or ingest the annotation that the tracks were mapped to."
        )
    return matched


def _stem(name: str) -> str:
    """Drop letter case, a version, a `chr` prefix and NCBI's old `gi|…|ref|` wrapping."""
    name = name.lower().strip("|").rpartition("|")[2]
    return re.sub(r"^chr(omosome)?_?(?=.)|\.\d+$", "", name)


def _unique(
    replicons: list[Replicon], rule: Callable[[Replicon], object]
) -> dict[object, Replicon]:
    groups: dict[object, list[Replicon]] = {}
    for each in replicons:
        groups.setdefault(rule(each), []).append(each)
    return {key: found[0] for key, found in groups.items() if key is not None and len(found) == 1}


def _fit(a: Replicon, b: Replicon) -> bool:
    """Say whether the two could be one sequence."""
    if a.length and b.length:
        return a.length == b.length
    length = a.length or b.length
    return length is None or max(a.extent, b.extent) <= length
