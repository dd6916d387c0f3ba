"""Cells to numbers, whichever way a spreadsheet spelled them."""

import re
from collections.abc import Iterable

import polars as pl

MISSING = ("", "na", "n/a", "#n/a", "nan", "null")

_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234: a thousand, or just over one


def _spelling(decimal: str) -> str:
    grouping = "," if decimal == "." else "."
    whole = rf"(\d*|[1-9]\d{{0,2}}([{grouping} ']\d{{3}})+)"
    return rf"^[-+]?{whole}([{decimal}]\d*)?([eE][-+]?\d+)?$"


def tidy(cells: pl.Series) -> pl.Series:
    """Cells with plain digits, spaces and minus signs."""
    return cells.str.normalize("NFKC").str.strip_chars().str.replace_many(["−", "’"], ["-", "'"])


def decimal_marks(cells: pl.Series) -> set[str]:
    """The marks, point or comma, that some tidy cell can only be using as its decimal mark."""
    clear = cells.filter(~cells.str.contains(_EITHER))
    point, comma = clear.str.contains(_spelling(".")), clear.str.contains(_spelling(","))
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def ambiguous(cells: pl.Series) -> pl.Series:
    """Which tidy cells have a mark that could be a decimal mark or could group thousands."""
    return cells.str.contains(_EITHER).fill_null(False)


def has_decimal_point(cells: Iterable[str]) -> bool:
    """Whether some cell has a point that cannot be grouping thousands."""
    return any("." in cell and not re.match(_EITHER, cell) for cell in cells)


def stops_at_999(cells: pl.Series) -> bool:
    """Whether cells hold whole numbers such as 950, and none such as 1200."""
    return cells.str.contains(r"^[1-9]\d\d?$").any() and not cells.str.contains(r"^\d{4,}$").any()


def plain_spelling(cells: pl.Series, decimal: str) -> pl.Series:
    """Tidy cells with a decimal point and no grouping; NULL where a cell is no number."""
    plain = cells.str.replace_all(r"[, ']" if decimal == "." else r"[. ']", "").str.replace(
        ",", "."
    )
    is_number = cells.str.contains(_spelling(decimal)) & cells.str.contains(r"^[^eE]*\d")
    return plain.set(~is_number.fill_null(False), None)
