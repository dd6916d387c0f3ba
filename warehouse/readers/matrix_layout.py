"""The layout of a matrix: which column names its rows, where its numbers and samples are."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from ..messages import some
from .descriptive import describes_features
from .grid import Grid, Row, key
from .numbers import MISSING
from .table import Table

SAMPLE_NAMES = ("sample", "sample id", "sample name", "sample file name", "file name", "samples")
_ROW_CORNERS = (*SAMPLE_NAMES, "clone", "clone id", "array", "isolate", "specimen")
_COLUMN_CORNERS = (
    *("otu id", "otu", "asv", "asv id", "feature", "feature id", "taxon", "taxa", "id ref"),
    *("probe", "probe id", "probe name", "gene", "bin", "size", "fragment", "trf"),
)
_CORNERS = (*_ROW_CORNERS, *_COLUMN_CORNERS)
_SHARED_FILE = ("numOtus", "numASVs")  # a column of mothur's
_PLACEHOLDERS = (*MISSING, "-", "–", ".", "nd", "n.d.", "?")


@dataclass(frozen=True)
class Cells:
    """A table less its header and the column that names its rows."""

    table: Table
    columns: list[int]
    row_names: list[str]
    values: np.ndarray  # rows × columns; NaN where there is no number
    is_text: np.ndarray

    @cached_property
    def column_names(self) -> list[str]:
        return [self.table.names[column] for column in self.columns]

    @cached_property
    def spelled(self) -> Table:
        """The table with its numbers as they were typed."""
        table = self.table
        return Table(table.grid, table.header) if table.is_plain(self.columns[0]) else table


def matrix_table(grid: Grid, header: Row | None = None, *, end: str | None = None) -> Table:
    """A matrix's table, which is read faster if it holds only numbers after its first column."""
    header = header or grid.header()
    is_simple = all(header.cells[1:]) and not header.find(*_CORNERS, "group")
    return Table(grid, header, end=end, numeric=range(1, len(header.cells)) if is_simple else ())


def find_corner(table: Table, abundances: bool) -> int:
    """The column that names the rows: the first, unless a later one plainly does.

    Among abundances, a taxon or a specimen that repeats only describes rows with distinct names.
    """
    first, named = table.columns[0], table.header.find(*_CORNERS)
    if table.header.find(*_SHARED_FILE) is not None:
        named = table.header.find("group")
    elif named is not None and named != first and not table.counts_rows(first):
        named = named if table.parse([named], missing=MISSING)[1].any() else None
        if abundances and named is not None and named != table.header.find(*SAMPLE_NAMES):
            are_distinct = [
                table.text(c).drop_nulls().n_unique() == table.height for c in (first, named)
            ]
            named = None if are_distinct == [True, False] else named
    return first if named is None else named


def read_cells(table: Table, corner: int, missing: Collection[str]) -> Cells:
    columns = [
        c for c in table.columns if c != corner and (table.names[c] or not table.counts_rows(c))
    ]
    if unnamed := [column for column in columns if not table.names[column]]:
        problem = f"column {unnamed[0] + 1} has values but no name. Name it, or delete it."
        raise table.grid.error(table.header.line, problem)
    row_names = table.text(corner, required=True).to_list()
    if columns and all(map(table.is_plain, columns)):
        values = table.numbers(columns, missing=missing)
        is_text = np.zeros(values.shape, bool)
    else:
        values, is_text = table.parse(columns, missing=missing)
    if np.isnan(values).all():
        problem = "it holds no numbers. If it describes samples, use `ingest samples`."
        raise table.grid.error(None, problem)
    return Cells(table, columns, row_names, values, is_text)


def numeric_parts(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns that are not mostly words. Dashes among numbers are no words."""
    if not cells.is_text.any():
        return np.ones(len(cells.row_names), bool), np.ones(len(cells.columns), bool)
    is_number, is_text = np.isfinite(cells.values), cells.is_text
    numeric = is_text.sum(axis=0) <= is_number.sum(axis=0)
    for place in np.flatnonzero(~numeric & is_number.any(axis=0)):
        _, are_words = cells.table.parse([cells.columns[place]], missing=_PLACEHOLDERS)
        numeric[place] = not are_words.any()
    return is_text[:, numeric].sum(axis=1) <= is_number[:, numeric].sum(axis=1), numeric


def orientation(cells: Cells, corner: int) -> str:
    table, rows, columns = cells.table, cells.row_names, cells.column_names
    name = key(table.names[corner])
    if name in map(key, _ROW_CORNERS) or table.header.find(*_SHARED_FILE) is not None:
        return "rows"
    if name in map(key, _COLUMN_CORNERS):
        return "columns"
    is_sample = numeric_parts(cells)[1] & ~describes_features(columns)
    columns = list(compress(columns, is_sample)) or columns
    named = [sum(key(n).startswith("sample") for n in names) for names in (rows, columns)]
    sized = [np.mean([bool(re.match(r"X?\d{2,4}\b", n)) for n in ns]) for ns in (rows, columns)]
    evidence = (named[0] - named[1], sized[1] - sized[0], len(columns) - len(rows), 1)
    guess, samples = ("rows", rows) if next(filter(None, evidence)) > 0 else ("columns", columns)
    raise table.grid.error(
        table.header.line,
        f"the matrix does not say where its samples are. --samples-in {guess} looks right, "
        f"if these are samples: {some(samples, most=3)}.",
    )
