"""Plain tables on stdout."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import TextIO


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    digits: int = 4,
    file: TextIO | None = None,
) -> None:
    """Print aligned columns: numbers to the right, with `digits` significant digits at least."""
    values = list(rows)
    cells = [[_cell(value, digits) for value in row] for row in (header, *values)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    numeric = [
        any(isinstance(row[column], int | float) for row in values) for column in range(len(header))
    ]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        padded = (
            " " * (width - _width(cell)) + cell if right else cell + " " * (width - _width(cell))
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        print("  ".join(padded).rstrip(), file=file)


def _cell(value: object, digits: int) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"
    text = "" if value is None else str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
