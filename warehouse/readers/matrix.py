"""Samples × features matrices, either way round, with descriptive rows or columns among them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from ..columns import coded, distinct
from ..messages import note, some
from .covariates import refuse_covariates
from .descriptive import describes_features, describes_samples, outside_bins
from .grid import Grid, Row, key
from .numbers import MISSING
from .table import Table
from .values import attribute_values

SAMPLE_NAMES = ("sample", "sample id", "sample name", "sample file name", "file name", "samples")
_ROW_CORNERS = (*SAMPLE_NAMES, "clone", "clone id", "array", "isolate", "specimen")
_COLUMN_CORNERS = (
    *("otu id", "otu", "asv", "asv id", "feature", "feature id", "taxon", "taxa", "id ref"),
    *("probe", "probe id", "probe name", "gene", "bin", "size", "fragment", "trf"),
)
_CORNERS = (*_ROW_CORNERS, *_COLUMN_CORNERS)
_SHARED_FILE = ("numOtus", "numASVs")  # a column of mothur's
_PLACEHOLDERS = (*MISSING, "-", "–", ".", "nd", "n.d.", "?")
ATTRIBUTES = pl.Schema({"sample": pl.String, "attribute": pl.String, "value": pl.String})
_PART_CELLS = 1 << 21

_Described = list[tuple[str, pl.Series]]  # attributes by name, with a value for each sample


@dataclass(frozen=True)
class Matrix:
    samples: list[str]
    features: list[str]  # distinct: a repeated name gains " (2)"
    values: np.ndarray  # samples × features; NaN where a cell is missing
    attributes: pl.DataFrame  # sample, attribute, value

    def long(self, marker: str, rows: slice = slice(None)) -> pl.DataFrame:
        """The cells of these samples, or of all, as rows of `measurements`."""
        samples, width = self.samples[rows], len(self.features)
        position = np.tile(np.arange(width, dtype=np.uint32), len(samples))
        cells = {
            "sample": coded(samples, np.arange(len(samples), dtype=np.uint32).repeat(width)),
            "feature": self._coded_features.gather(position),
            "position": position.view(np.int32),
            "value": pl.Series(self.values[rows].ravel(), nan_to_null=True),
        }
        return pl.DataFrame(cells).with_columns(marker=pl.lit(marker, pl.Enum([marker])))

    def parts(self) -> Iterator[slice]:
        """A few samples at a time, so that their long form takes little memory."""
        step = max(1, _PART_CELLS // len(self.features))
        return (slice(start, start + step) for start in range(0, len(self.samples), step))

    @cached_property
    def _coded_features(self) -> pl.Series:
        return coded(self.features, np.arange(len(self.features)))


@dataclass(frozen=True)
class _Cells:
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


def read_matrix(
    table: Table,
    *,
    samples_in: str | None,
    missing: Collection[str],
    descriptive: Sequence[str] | None = None,
    by_name: bool = True,
    abundances: bool = False,
    dates: str | None = None,
) -> Matrix:
    """Read a matrix whose samples are in "rows" or "columns" (None: as its corner cell says).

    Text describes samples or features. So do the numbers that `descriptive` lists and, if
    `by_name`, those that descriptive.py knows. Among `abundances` and without a list, so do columns
    that break a run of bins, and a feature whose values are plainly no abundances is refused.
    """
    corner = _corner(table, abundances)
    cells = _read_cells(table, corner, missing)
    in_rows = (samples_in or _orientation(cells, corner)) == "rows"
    names, values = (
        (cells.column_names, cells.values) if in_rows else (cells.row_names, cells.values.T)
    )
    is_sample, is_feature = _candidates(cells, descriptive or (), in_rows)
    if by_name:
        left = list(compress(names, is_feature))
        is_feature[is_feature] = ~describes_samples(left, in_columns=in_rows, abundances=abundances)
    is_unlisted = abundances and descriptive is None
    if is_unlisted and in_rows:
        is_feature[is_feature] = ~outside_bins(list(compress(names, is_feature)))
    if cells.is_text.any():
        is_used = np.outer(is_sample, is_feature)
        table.refuse_text(cells.is_text & (is_used if in_rows else is_used.T), cells.columns)
    if not is_sample.any() or not is_feature.any():
        raise table.grid.error(None, "no features are left. Check --samples-in and --attributes.")
    features, values = list(compress(names, is_feature)), _among(values, is_sample, is_feature)
    if is_unlisted:
        refuse_covariates(table.grid, features, values)
    if in_rows:
        samples, described = _samples_in_rows(cells, is_feature, dates)
    else:
        samples, described = _samples_in_columns(cells, is_sample, is_feature)
    return Matrix(samples, distinct(features), values, _attributes(table, samples, described))


def refuse_repeats(table: Table, names: Sequence[str], noun: str) -> None:
    """Raise, naming both lines, if two of the table's rows have one name."""
    first: dict[str, int] = {}
    for row, name in enumerate(names):
        if first.setdefault(name, row) != row:
            raise table.grid.error(
                None,
                f"lines {table.lines[first[name]]} and {table.lines[row]} both hold the {noun} "
                f"{name!r}. Rename one, or delete it.",
            )


def _corner(table: Table, abundances: bool) -> int:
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


def _read_cells(table: Table, corner: int, missing: Collection[str]) -> _Cells:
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
    return _Cells(table, columns, row_names, values, is_text)


def _numeric_parts(cells: _Cells) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns that are not mostly words. Dashes among numbers are no words."""
    if not cells.is_text.any():
        return np.ones(len(cells.row_names), bool), np.ones(len(cells.columns), bool)
    is_number, is_text = np.isfinite(cells.values), cells.is_text
    numeric = is_text.sum(axis=0) <= is_number.sum(axis=0)
    for place in np.flatnonzero(~numeric & is_number.any(axis=0)):
        _, are_words = cells.table.parse([cells.columns[place]], missing=_PLACEHOLDERS)
        numeric[place] = not are_words.any()
    return is_text[:, numeric].sum(axis=1) <= is_number[:, numeric].sum(axis=1), numeric


def _candidates(
    cells: _Cells, descriptive: Sequence[str], in_rows: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The would-be samples and features: those that hold numbers and are not `descriptive`."""
    listed = {name.casefold() for name in descriptive}
    if unknown := listed - {name.casefold() for name in (*cells.row_names, *cells.column_names)}:
        raise cells.table.grid.error(None, f"it has no {some(unknown)}. Correct --attributes.")
    rows, columns = _numeric_parts(cells)
    columns &= [name.casefold() not in listed for name in cells.column_names]
    if in_rows:
        return np.ones_like(rows), columns
    rows &= [name.casefold() not in listed for name in cells.row_names]
    return columns & ~describes_features(cells.column_names), rows


def _among(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return values if rows.all() and columns.all() else values[np.ix_(rows, columns)]


def _orientation(cells: _Cells, corner: int) -> str:
    table, rows, columns = cells.table, cells.row_names, cells.column_names
    name = key(table.names[corner])
    if name in map(key, _ROW_CORNERS) or table.header.find(*_SHARED_FILE) is not None:
        return "rows"
    if name in map(key, _COLUMN_CORNERS):
        return "columns"
    is_sample = _numeric_parts(cells)[1] & ~describes_features(columns)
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


def _samples_in_rows(
    cells: _Cells, is_feature: np.ndarray, dates: str | None
) -> tuple[list[str], _Described]:
    name, times = Counter(cells.row_names).most_common(1)[0]
    if times > 2 and 2 * len(set(cells.row_names)) <= len(cells.row_names):
        raise cells.table.grid.error(
            None,
            f"the sample {name!r} has {times:,} lines, and a matrix has one a sample. Pivot a long "
            "table to a column for each feature, or give replicates names of their own.",
        )
    refuse_repeats(cells.table, cells.row_names, "sample")
    return cells.row_names, [
        (cells.table.names[column], attribute_values(cells.spelled, column, dates=dates))
        for column in compress(cells.columns, ~is_feature)
    ]


def _samples_in_columns(
    cells: _Cells, is_sample: np.ndarray, is_feature: np.ndarray
) -> tuple[list[str], _Described]:
    table, samples = cells.table, list(compress(cells.column_names, is_sample))
    if repeated := [name for name, times in Counter(samples).items() if times > 1]:
        problem = f"the sample {repeated[0]!r} heads two columns. Rename one, or delete it."
        raise table.grid.error(table.header.line, problem)
    if unused := list(compress(cells.column_names, ~is_sample)):
        note(f"{table.grid.path}: set aside the columns {some(unused)}.")
    if not (rows := np.flatnonzero(~is_feature).tolist()):
        return samples, []
    texts = [cells.spelled.text(c).gather(rows) for c in compress(cells.columns, is_sample)]
    across = zip(rows, zip(*texts, strict=True), strict=True)
    return samples, [(cells.row_names[row], pl.Series(values)) for row, values in across]


def _attributes(table: Table, samples: list[str], described: _Described) -> pl.DataFrame:
    if described:
        names = some((name for name, _ in described), most=40)
        note(f"{table.grid.path}: attributes, not features: {names}.")
    frames = [
        pl.DataFrame({"sample": samples, "attribute": name, "value": cells}, ATTRIBUTES)
        for name, cells in described
    ]
    return pl.concat([pl.DataFrame(schema=ATTRIBUTES), *frames]).drop_nulls()
