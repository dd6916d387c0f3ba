"""Sample sheets: a key column, and a column an attribute."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from .. import limits
from ..messages import some
from .grid import Grid, Row, key
from .matrix_layout import SAMPLE_NAMES
from .table import Table
from .targets import with_target
from .values import attribute_values


@dataclass(frozen=True)
class Sheet:
    table: Table
    places: dict[str, int]  # each column's, by name
    key: str  # the column that --key names, or the first
    key_attribute: str | None  # what --key names after `=`
    key_is_default: bool
    dates: str | None

    @property
    def path(self) -> Path:
        return self.table.grid.path

    @property
    def sample_columns(self) -> list[str]:
        """Those whose titles say that they name samples."""
        return _sample_columns(self.places)

    def keys(self, column: str, *, are_names: bool) -> pl.Series:
        """A column as sample names, which stay as typed, or as the values of an attribute."""
        place = self.places[column]
        return self.table.text(place) if are_names else self._values(place)

    def _values(self, place: int) -> pl.Series:
        return attribute_values(self.table, place, dates=self.dates)

    def cells(
        self, column: str, *, are_names: bool = True, unmatched: Collection[str] = ()
    ) -> pl.DataFrame:
        """Rows of `sheet_cells`, keyed by this column. A key may repeat only with equal cells.

        One that is `unmatched` too, such as a plate's blanks, is left out instead.
        """
        keys = self.keys(column, are_names=are_names)
        if keys.has_nulls():
            problem = f"{column!r}, the key, is blank. Fill it in, or delete the row."
            raise self.table.error(keys.is_null().arg_true()[0], problem)
        rest = with_target(
            {name: self._values(at) for name, at in self.places.items() if name != column}
        )
        rows = pl.DataFrame({str(n): values for n, values in enumerate([keys, *rest.values()])})
        distinct = rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        kept = keys.filter(distinct)
        conflicting = kept.filter(kept.is_duplicated())
        distinct &= ~keys.is_in([each for each in conflicting if each in unmatched])
        first: dict[str, int] = {}
        for row in distinct.arg_true():
            if first.setdefault(keys[row], row) != row:
                lines = f"lines {self.table.lines[first[keys[row]]]} and {self.table.lines[row]}"
                problem = (
                    f"{lines} say different things of {keys[row]!r}. Keep one of them, or give "
                    f"--key if {column!r} is not the column to join on."
                )
                raise self.table.grid.error(None, problem)
        return pl.concat(
            pl.DataFrame({"sheet_key": keys, "attribute": name, "value": values}).filter(distinct)
            for name, values in rest.items()
        )


def read_sheet(path: Path, key_option: str | None, dates: str | None) -> Sheet:
    """Read a sheet. `key_option` is COLUMN or COLUMN=ATTRIBUTE."""
    grid = Grid(path, "samples")
    wanted, _, attribute = (part.strip() for part in (key_option or "").partition("="))
    header = (key(wanted) and grid.header_with([wanted])) or grid.header()
    table = Table(grid, _with_directives(grid, header))
    places = _named_columns(table)
    named = [name for name in places if name == wanted] or [
        name for name in places if not wanted or key(name) == key(wanted)
    ]
    if not named:
        problem = f"it has no column {wanted!r}. Give --key one of: {some(places, most=20)}."
        raise grid.error(table.header.line, problem)
    if not wanted and table.counts_rows(table.columns[0]):  # row numbers beside the names
        named = _sample_columns(places) or named
    return Sheet(table, places, named[0], attribute or None, key_option is None, dates)


def _sample_columns(places: dict[str, int]) -> list[str]:
    return [name for name in places if key(name) in map(key, SAMPLE_NAMES)]


def _with_directives(grid: Grid, header: Row) -> Row:
    """The header, with the comments and the `#q2:types` line that QIIME puts below it."""
    for row in (row for row in grid.head if row.line > header.line):
        if not row.cells[0].startswith("#q2:" if len(row.filled) > 1 else "#"):
            break
        header = Row(header.line, row.last_line, header.cells)
    return header


def _named_columns(table: Table) -> dict[str, int]:
    places: dict[str, int] = {}
    if not 2 <= len(table.columns) <= limits.ATTRIBUTES:
        problem = (
            f"it has {len(table.columns):,} column(s), but a sheet has a key and from 1 to "
            f"{limits.ATTRIBUTES - 1:,} attributes. Separate columns by tabs, commas or semicolons."
        )
        raise table.grid.error(table.header.line, problem)
    for place in table.columns:
        name = table.names[place].removeprefix("#").strip() or ("" if places else "row name")
        if not name or name.casefold() in map(str.casefold, places):
            fault = f"repeats the name {name!r}" if name else "has values but no name"
            problem = f"column {place + 1} {fault}. Give it a name of its own, or delete it."
            raise table.grid.error(table.header.line, problem)
        places[name] = place
    return places
