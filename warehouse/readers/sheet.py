"""Sample sheets: a key column, and a column an attribute."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from .. import limits
from ..messages import some
from .grid import Grid, key
from .table import Table
from .targets import with_target
from .values import attribute_values


@dataclass(frozen=True)
class Sheet:
    table: Table
    columns: dict[str, pl.Series]  # by name
    key: str  # the column that --key names, or the first
    key_attribute: str | None  # what --key names after `=`
    key_is_default: bool

    @property
    def path(self) -> Path:
        return self.table.grid.path

    def cells(self, column: str) -> pl.DataFrame:
        """Rows of `sheet_cells`, keyed by this column. A key may repeat only with equal cells."""
        keys = self.columns[column]
        if keys.has_nulls():
            problem = f"{column!r}, the key, is blank. Fill it in, or delete the row."
            raise self.table.error(keys.is_null().arg_true()[0], problem)
        rest = {name: values for name, values in self.columns.items() if name != column}
        rows = pl.DataFrame({str(n): values for n, values in enumerate([keys, *rest.values()])})
        distinct = rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        first: dict[str, int] = {}
        for row in distinct.arg_true():
            if first.setdefault(keys[row], row) != row:
                lines = f"lines {self.table.lines[first[keys[row]]]} and {self.table.lines[row]}"
                problem = f"{lines} say different things of {keys[row]!r}. Keep one of them."
                raise self.table.grid.error(None, problem)
        return pl.concat(
            pl.DataFrame({"sheet_key": keys, "attribute": name, "value": values}).filter(distinct)
            for name, values in rest.items()
        )


def read_sheet(path: Path, key_option: str | None, dates: str | None) -> Sheet:
    """Read a sheet. `key_option` is COLUMN or COLUMN=ATTRIBUTE."""
    grid = Grid(path, "samples")
    wanted, _, attribute = (part.strip() for part in (key_option or "").partition("="))
    table = Table(grid, grid.header_with([wanted]) if key(wanted) else None)
    places = _named_columns(table)
    named = [name for name in places if name == wanted] or [
        name for name in places if not wanted or key(name) == key(wanted)
    ]
    if not named:
        problem = f"it has no column {wanted!r}. Give --key one of: {some(places, most=20)}."
        raise grid.error(table.header.line, problem)
    columns = {name: attribute_values(table, place, dates=dates) for name, place in places.items()}
    return Sheet(table, with_target(columns), named[0], attribute or None, key_option is None)


def _named_columns(table: Table) -> dict[str, int]:
    places: dict[str, int] = {}
    if not 2 <= len(table.columns) <= limits.ATTRIBUTES:
        problem = (
            f"it has {len(table.columns):,} column(s), but a sheet has a key and from 1 to "
            f"{limits.ATTRIBUTES - 1:,} attributes. Separate columns by tabs, commas or semicolons."
        )
        raise table.grid.error(table.header.line, problem)
    for place in table.columns:
        name = table.names[place].removeprefix("#").strip() or ("" if places else "sample")
        if not name or name.casefold() in map(str.casefold, places):
            fault = f"repeats the name {name!r}" if name else "has values but no name"
            problem = f"column {place + 1} {fault}. Give it a name of its own, or delete it."
            raise table.grid.error(table.header.line, problem)
        places[name] = place
    return places
