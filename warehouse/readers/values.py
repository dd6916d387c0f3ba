"""Attribute values in one spelling, however a spreadsheet wrote its numbers and dates."""

import polars as pl

from . import numbers
from .table import Table

_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_MONTH_NAMED = ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y")
_ORDERS = {"dmy": ("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"), "mdy": ("%m/%d/%Y", "%m-%d-%Y")}
_LIKE_A_DATE = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\w{1,9}[-/. ]\w{1,9},?[-/. ]\d{4})$"


def attribute_values(table: Table, column: int, *, dates: str | None = None) -> pl.Series:
    """A column as typed, except that decimal commas become points and dates become ISO dates.

    `dates`, "dmy" or "mdy", settles a column in which every date reads both ways.
    """
    cells = table.text(column)
    stated = cells.filter(~cells.str.to_lowercase().is_in(numbers.MISSING))
    if stated.is_empty():
        return cells
    if stated.str.contains(r"^[-+]?\d+(,\d+)?$").all() and numbers.decimal_marks(stated) == {","}:
        return cells.str.replace(",", ".")
    if not stated.str.contains(_LIKE_A_DATE).all():
        return cells
    orders = [_ORDERS[dates]] if dates else _ORDERS.values()
    readings = [_as_dates(cells, (*_YEAR_FIRST, *_MONTH_NAMED, *order)) for order in orders]
    readings = [reading for reading in readings if reading.count() == len(stated)]
    if dates and not readings and stated.str.contains(r"^\d\d?[-/.]\d\d?[-/.]\d{4}$").all():
        raise table.grid.error(
            None, f"the dates in {table.names[column]!r} do not fit --dates {dates}."
        )
    if len(readings) == 2 and (differ := (readings[0] != readings[1]).arg_true()).len():
        raise table.error(
            differ[0],
            f"the date {cells[differ[0]]} in {table.names[column]!r} is ambiguous. "
            "Add --dates dmy if the day comes first, or --dates mdy if the month does.",
        )
    return readings[0].fill_null(cells) if readings else cells


def _as_dates(cells: pl.Series, spellings: tuple[str, ...]) -> pl.Series:
    attempts = (cells.str.to_date(spelling, strict=False) for spelling in spellings)
    return pl.select(pl.coalesce(attempts)).to_series().cast(pl.String)
