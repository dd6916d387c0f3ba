"""Pairs the names of clones and probes across files that spell them a little differently."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from .messages import UserError, note, some
from .readers.matrix import Matrix


def match_names(given: Sequence[str], known: Sequence[str]) -> dict[int, int]:
    """Pair the places of equal names; then of those that are equal, in only one way, but for
    letter case, leading zeros and underscores for blanks."""
    place = {name: j for j, name in enumerate(known)}
    pairs = {i: place[name] for i, name in enumerate(given) if name in place}
    if len(pairs) == len(given):
        return pairs
    left = _by_loose_name((i, name) for i, name in enumerate(given) if i not in pairs)
    taken = set(pairs.values())
    right = _by_loose_name((j, name) for j, name in enumerate(known) if j not in taken)
    return pairs | {i: right[loose] for loose, i in left.items() if loose in right}


def require_names(
    given: Sequence[str], known: Sequence[str], noun: str, source: str
) -> dict[int, int]:
    """As `match_names`, but say which names are not arrayed, and raise if none is."""
    pairs = match_names(given, known)
    if not pairs:
        raise UserError(
            f"{source}: none of its {noun}s ({some(given, most=3)}) is among the intensities' "
            f"{noun}s ({some(known, most=3)}). Use the same names in both, and check "
            "--samples-in for the intensities."
        )
    if unknown := [name for i, name in enumerate(given) if i not in pairs]:
        note(f"{source}: not used, for lack of intensities: the {noun} {some(unknown)}.")
    return pairs


def align(
    matrix: Matrix, clones: Sequence[str], probes: Sequence[str], source: str
) -> tuple[dict[int, int], dict[int, int]]:
    """Pair a 0/1 matrix's rows and columns with the arrayed clones and probes.

    Where both are numbered, a transposed matrix pairs too, but in fewer cells.
    """

    def cells(rows: Sequence[str], columns: Sequence[str]) -> int:
        return len(match_names(matrix.samples, rows)) * len(match_names(matrix.features, columns))

    if cells(probes, clones) > cells(clones, probes):
        raise UserError(
            f"{source}: its rows ({some(matrix.samples, most=3)}) fit the intensities' probes, "
            "and its columns their clones. In a 0/1 matrix clones go in rows: transpose it, or "
            "check --samples-in for the intensities."
        )
    return (
        require_names(matrix.samples, clones, "clone", source),
        require_names(matrix.features, probes, "probe", source),
    )


def _by_loose_name(names: Iterable[tuple[int, str]]) -> dict[str, int]:
    loose = [
        (re.sub(r"(?<![\d.])0+(?=\d)", "", name.casefold().replace("_", " ")), place)
        for place, name in names
    ]
    times = Counter(name for name, _ in loose)
    return {name: place for name, place in loose if times[name] == 1}
