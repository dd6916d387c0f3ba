"""Samples × features matrices, either way round, with descriptive rows or columns among them."""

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
from .matrix_layout import Cells, find_corner, numeric_parts, orientation, read_cells
from .table import Table
from .values import attribute_values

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
    corner = find_corner(table, abundances)
    cells = read_cells(table, corner, missing)
    in_rows = (samples_in or orientation(cells, corner)) == "rows"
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


def _candidates(
    cells: Cells, descriptive: Sequence[str], in_rows: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The would-be samples and features: those that hold numbers and are not `descriptive`."""
    listed = {name.casefold() for name in descriptive}
    if unknown := listed - {name.casefold() for name in (*cells.row_names, *cells.column_names)}:
        raise cells.table.grid.error(None, f"it has no {some(unknown)}. Correct --attributes.")
    rows, columns = numeric_parts(cells)
    columns &= [name.casefold() not in listed for name in cells.column_names]
    if in_rows:
        return np.ones_like(rows), columns
    rows &= [name.casefold() not in listed for name in cells.row_names]
    return columns & ~describes_features(cells.column_names), rows


def _among(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return values if rows.all() and columns.all() else values[np.ix_(rows, columns)]


def _samples_in_rows(
    cells: Cells, is_feature: np.ndarray, dates: str | None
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
    cells: Cells, is_sample: np.ndarray, is_feature: np.ndarray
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
