"""Samples × features matrices, either way round, with descriptive rows or columns among them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ..columns import coded, distinct
from ..messages import note, some
from .descriptive import describes_features, describes_samples
from .grid import key
from .numbers import MISSING
from .table import Table
from .values import attribute_values

SAMPLE_NAMES = ("sample", "sample id", "sample name", "sample file name", "file name", "samples")
_ROW_CORNERS = (*SAMPLE_NAMES, "clone", "clone id", "array", "isolate", "specimen")
_COLUMN_CORNERS = (
    *("otu id", "otu", "asv", "asv id", "feature", "feature id", "taxon", "taxa", "id ref"),
    *("probe", "probe id", "probe name", "gene", "bin", "size", "fragment", "trf"),
)
_PLACEHOLDERS = (*MISSING, "-", "–", ".", "nd", "n.d.", "?")
ATTRIBUTES = pl.Schema({"sample": pl.String, "attribute": pl.String, "value": pl.String})
_PART_CELLS = 1 << 21


@dataclass(frozen=True)
class Matrix:
    samples: list[str]
    features: list[str]  # distinct: a repeated name gains " (2)"
    values: np.ndarray  # samples × features; NaN where a cell is missing
    attributes: pl.DataFrame  # sample, attribute, value

    def parts(self) -> Iterator["Matrix"]:
        """The matrix a few samples at a time, so that its long form takes little memory."""
        step = max(1, _PART_CELLS // len(self.features))
        for start in range(0, len(self.samples), step):
            rows = slice(start, start + step)
            yield replace(self, samples=self.samples[rows], values=self.values[rows])

    def long(self, marker: str) -> pl.DataFrame:
        """The cells as rows of `measurements`."""
        rows, columns = (np.arange(size, dtype=np.int32) for size in self.values.shape)
        position = np.tile(columns, len(rows))
        cells = {
            "sample": coded(self.samples, np.repeat(rows, len(columns))),
            "feature": coded(self.features, position),
            "position": position,
            "value": pl.Series(self.values.ravel(), nan_to_null=True),
        }
        return pl.DataFrame(cells).with_columns(marker=pl.lit(marker, pl.Enum([marker])))


def read_matrix(
    table: Table,
    *,
    samples_in: str | None,
    missing: Collection[str],
    descriptive: Sequence[str] | None = None,
    numbered: bool = False,
    dates: str | None = None,
) -> Matrix:
    """Read a matrix whose samples are in "rows" or "columns" (None: as its corner cell says).

    Text describes samples or features, and so do the numbers that `descriptive` lists or that
    descriptive.py recognizes. With such a list, features are not taken to be `numbered`.
    """
    corner = _corner(table)
    columns = [
        c for c in table.columns if c != corner and (table.names[c] or not table.counts_rows(c))
    ]
    if unnamed := [column for column in columns if not table.names[column]]:
        problem = f"column {unnamed[0] + 1} has values but no name. Name it, or delete it."
        raise table.grid.error(table.header.line, problem)
    row_names = table.text(corner, required=True).to_list()
    column_names = [table.names[column] for column in columns]
    values, is_text = table.parse(columns, missing=missing)
    if not np.isfinite(values).any():
        problem = "it holds no numbers. If it describes samples, use `ingest samples`."
        raise table.grid.error(None, problem)
    in_rows = (samples_in or _orientation(table, corner, row_names, column_names)) == "rows"

    listed = {name.casefold() for name in descriptive or ()}
    if unknown := listed - {name.casefold() for name in (*row_names, *column_names)}:
        raise table.grid.error(None, f"it has no {some(unknown)}. Correct --attributes.")
    rows, cells = _numeric_parts(table, columns, np.isfinite(values), is_text)
    cells &= [name.casefold() not in listed for name in column_names]
    numbered &= descriptive is None
    if in_rows:
        rows[:] = True
        cells[cells] = ~describes_samples(
            _pick(column_names, cells), in_columns=True, numbered=numbered
        )
    else:
        cells &= ~describes_features(column_names)
        rows &= [name.casefold() not in listed for name in row_names]
        rows &= ~describes_samples(row_names, in_columns=False, numbered=numbered)
    table.refuse_text(is_text & rows[:, None] & cells, columns)
    if not rows.any() or not cells.any():
        raise table.grid.error(None, "no features are left. Check --samples-in and --attributes.")
    if not (rows.all() and cells.all()):
        values = values[np.ix_(rows, cells)]

    kept_rows, kept_columns = _pick(row_names, rows), _pick(column_names, cells)
    if in_rows:
        refuse_repeats(table, kept_rows, "sample")
        described = [
            (table.names[column], attribute_values(table, column, dates=dates))
            for column in _pick(columns, ~cells)
        ]
        return Matrix(kept_rows, distinct(kept_columns), values, _long(table, kept_rows, described))
    if repeated := [name for name, times in Counter(kept_columns).items() if times > 1]:
        problem = f"the sample {repeated[0]!r} heads two columns. Rename one, or delete it."
        raise table.grid.error(table.header.line, problem)
    if not cells.all():
        note(f"{table.grid.path}: set aside the columns {some(_pick(column_names, ~cells))}.")
    described = [
        (row_names[row], pl.Series([table.text(c)[int(row)] for c in _pick(columns, cells)]))
        for row in np.flatnonzero(~rows)
    ]
    return Matrix(
        kept_columns, distinct(kept_rows), values.T, _long(table, kept_columns, described)
    )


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


def _corner(table: Table) -> int:
    """The column that names the rows: the first, unless a later one plainly does."""
    first, named = table.columns[0], table.header.find(*_ROW_CORNERS, *_COLUMN_CORNERS)
    if table.header.find("numOtus") is not None:  # mothur's shared file
        named = table.header.find("group")
    elif named is not None and named != first and not table.counts_rows(first):
        named = named if table.parse([named], missing=MISSING)[1].any() else None
    return first if named is None else named


def _numeric_parts(
    table: Table, columns: list[int], is_number: np.ndarray, is_text: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns that are not mostly words. Dashes among numbers are no words."""
    numeric = is_text.sum(axis=0) <= is_number.sum(axis=0)
    for place in np.flatnonzero(~numeric & is_number.any(axis=0)):
        numeric[place] = not table.parse([columns[place]], missing=_PLACEHOLDERS)[1].any()
    return is_text[:, numeric].sum(axis=1) <= is_number[:, numeric].sum(axis=1), numeric


def _orientation(table: Table, corner: int, rows: list[str], columns: list[str]) -> str:
    name = key(table.names[corner])
    if name in map(key, _ROW_CORNERS) or table.header.find("numOtus") is not None:
        return "rows"
    if name in map(key, _COLUMN_CORNERS):
        return "columns"
    named = [sum(key(n).startswith("sample") for n in names) for names in (rows, columns)]
    sized = [np.mean([bool(re.match(r"X?\d{2,4}\b", n)) for n in ns]) for ns in (rows, columns)]
    evidence = (named[0] - named[1], sized[1] - sized[0], len(columns) - len(rows), 1)
    guess, samples = ("rows", rows) if next(filter(None, evidence)) > 0 else ("columns", columns)
    raise table.grid.error(
        table.header.line,
        f"the matrix does not say where its samples are. --samples-in {guess} looks right, "
        f"if these are samples: {some(samples, most=3)}.",
    )


def _pick(items: list, mask: np.ndarray) -> list:
    return [item for item, keep in zip(items, mask, strict=True) if keep]


def _long(table: Table, samples: list[str], described: list[tuple[str, pl.Series]]) -> pl.DataFrame:
    if described:
        names = some((name for name, _ in described), most=40)
        note(f"{table.grid.path}: attributes, not features: {names}.")
    frames = [
        pl.DataFrame({"sample": samples, "attribute": name, "value": cells}, ATTRIBUTES)
        for name, cells in described
    ]
    return pl.concat([pl.DataFrame(schema=ATTRIBUTES), *frames]).drop_nulls()
