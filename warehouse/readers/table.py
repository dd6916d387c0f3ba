"""The shared table reader, second half: the cells below a header, as text and as numbers."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
import polars as pl
import pyarrow as pa

from ..look_ahead import look_ahead
from ..messages import UserError, note
from . import numbers
from .cells import Body, bodies, split_cells
from .grid import BLANKS, Grid, Row, key

PIECE_BYTES = 1 << 24
_CHUNK_CELLS = 1 << 21
_SUMMARIES = ("total", "totals", "grandtotal", "sum", "summe", "gesamt", "mean", "average")
_MOST_SUMMARIES, _PEEK = 3, 100


class Table:
    """The rows below a header that are not empty. Columns are known by their place in the file.

    `header` defaults to `grid.header()`; a Row with `last_line=0` names the columns of a file that
    has no header. Only `columns` are read, if given. The table stops at a line that starts with
    `end`. Naming the `numeric` columns, which are wanted only as numbers, reads them faster.
    """

    def __init__(
        self,
        grid: Grid,
        header: Row | None = None,
        *,
        columns: Sequence[int] | None = None,
        end: str | None = None,
        numeric: Collection[int] = (),
        body: Body | None = None,
    ) -> None:
        self.grid = grid
        self.header = header or grid.header()
        self.names = self.header.cells
        wanted = sorted(set(range(len(self.names)) if columns is None else columns))
        body = body or next(bodies(grid, self.header, end, None))
        types = dict.fromkeys(numeric, self._plain_type(numeric))
        frame, self.lines = split_cells(grid, self.header, body, wanted, types)
        self._cells = dict(zip(wanted, frame, strict=True))
        self._is_typed = any(map(self.is_plain, numeric))
        self._drop_empty_rows()
        if not self.height:
            raise grid.error(
                self.header.line, "there are no rows below the header. Export it again."
            )
        self.columns = [c for c in wanted if self.names[c] or self.text(c).count()]
        self._drop_totals()

    @classmethod
    def pieces(cls, grid: Grid, header: Row, **options: Any) -> Iterator[Self]:
        """A long table as consecutive tables, so that its text is never all in memory as cells."""
        parts = bodies(grid, header, None, PIECE_BYTES)
        return look_ahead(lambda body: cls(grid, header, body=body, **options), parts, depth=1)

    @property
    def height(self) -> int:
        return len(self.lines)

    def error(self, row: int, problem: str) -> UserError:
        return self.grid.error(int(self.lines[row]), problem)

    def keep(self, rows: pl.Series | np.ndarray) -> None:
        """Go on with only the rows marked True."""
        mask = pl.Series(rows)
        self._cells = {column: cells.filter(mask) for column, cells in self._cells.items()}
        self.lines = self.lines[mask.to_numpy()]

    def text(self, column: int, *, required: bool = False) -> pl.Series:
        """A column as typed, less surrounding spaces. Blank cells are NULL, or an error."""
        cells = _stripped(self._cells[column].cast(pl.String))
        if required and cells.has_nulls():
            name = self.names[column] or f"column {column + 1}"
            row = cells.is_null().arg_true()[0]
            raise self.error(row, f"{name} is blank. Fill it in, or delete the row.")
        return cells

    def factor(self, column: int, *, required: bool = False) -> tuple[pl.Series, pl.Series]:
        """`text` as spellings and each row's index to them: quick for a column of few names."""
        coded = self._cells[column].cast(pl.String).cast(pl.Categorical).to_arrow()
        spellings = _stripped(pl.Series(coded.dictionary))
        if spellings.has_nulls():
            self.text(column, required=required)
        return spellings, pl.Series(coded.indices)

    def is_plain(self, column: int) -> bool:
        """Whether a `numeric` column is known to hold only plain numbers and blanks."""
        return self._cells[column].dtype == pl.Float64

    def counts_rows(self, column: int) -> bool:
        """Whether a column only numbers the rows, from 0 or 1, as R and spreadsheets add."""
        cells = self.text(column).cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
        return bool(cells[0] in (0, 1) and (np.diff(cells) == 1).all())

    def rewrite(self, column: int, cells: pl.Series) -> None:
        """Replace a column's cells, as when a format marks its numbers."""
        self._cells[column] = cells

    def numbers(self, columns: Sequence[int], *, missing: Collection[str] = ()) -> np.ndarray:
        """Columns as a rows × columns array. Cells in `missing` (lower case) become NaN.

        Ask for all of a file's numbers at once: they settle its decimal mark together.
        """
        if self._is_typed and all(map(self.is_plain, columns)):
            cells = [self._cells[column] for column in columns]
            if "" in missing or not any(series.has_nulls() for series in cells):
                values = np.empty((len(cells), self.height))
                for row, series in zip(values, cells, strict=True):
                    row[:] = series.to_numpy()
                return values.T
        values, is_text = self.parse(columns, missing=missing)
        self.refuse_text(is_text, columns)
        return values

    def refuse_text(self, is_text: np.ndarray, columns: Sequence[int]) -> None:
        """Raise for the first cell marked True."""
        if is_text.any():
            row, place = divmod(int(is_text.argmax()), is_text.shape[1])
            name, cell = self.names[columns[place]], self.text(columns[place])[row]
            held = "is blank" if cell is None else f"holds {cell[:40]!r}"
            raise self.error(row, f"column {name!r} {held}, where a number belongs. Correct it.")

    def parse(
        self, columns: Sequence[int], *, missing: Collection[str] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `numbers`, but cells that are no finite number are NaN and True in a second array."""
        values = np.empty((len(columns), self.height))
        is_text = np.zeros(values.shape, bool)
        in_doubt = bool(columns) and self._points_may_group(columns)
        for part, cells in self._chunks(columns):
            values[part].ravel()[:] = cells.cast(pl.Float64, strict=False).to_numpy()
            if (odd := np.flatnonzero(~np.isfinite(values[part]))).size:
                rest = numbers.tidy(cells.gather(odd))
                in_doubt |= bool(
                    numbers.decimal_marks(rest) & {","} or numbers.ambiguous(rest).any()
                )
                values[part].flat[odd] = _to_floats(rest, ".")
                is_text[part].flat[odd] = ~_among(rest, missing)
        if in_doubt and self._decimal_mark(columns) == ",":
            for part, cells in self._chunks(columns):
                cells = numbers.tidy(cells)
                values[part].ravel()[:] = _to_floats(cells, ",")
                is_text[part].ravel()[:] = ~_among(cells, missing)
        return values.T, (is_text & ~np.isfinite(values)).T

    def _chunks(self, columns: Sequence[int]) -> Iterator[tuple[slice, pl.Series]]:
        """The columns end to end, a few at a time, so that wide and long tables cost alike."""
        step = max(1, _CHUNK_CELLS // max(self.height, 1))
        for start in range(0, len(columns), step):
            part = slice(start, start + step)
            cells = [self._cells[column] for column in columns[part]]
            yield (
                part,
                pl.concat(
                    [series.cast(pl.String) for series in cells] if self._is_typed else cells
                ),
            )

    def _decimal_mark(self, columns: Sequence[int]) -> str:
        marks = set()
        for _, cells in self._chunks(columns):
            marks |= numbers.decimal_marks(numbers.tidy(cells))
        if len(marks) == 1:
            return marks.pop()
        for column in columns:
            cells = numbers.tidy(self.text(column))
            commas = numbers.plain_spelling(cells, ",").is_not_null() & cells.str.contains(",")
            for row in (commas if marks else numbers.ambiguous(cells)).arg_true()[:1]:
                cause = "other cells have a decimal point" if marks else "it may group thousands"
                raise self.error(
                    row,
                    f"the mark in {cells[row]!r} is ambiguous: {cause}. "
                    "Save the file with decimal points and no thousands separators.",
                )
        return "."

    def _plain_type(self, columns: Collection[int]) -> pa.DataType:
        """Whole numbers, unless the first rows show that a point is the decimal mark.

        Any later point then has the columns read as text, for `_points_may_group` to judge.
        """
        top = [row.cells for row in self.grid.head if row.line > self.header.last_line]
        cells = (row[c] for row in top for c in islice(columns, _PEEK) if c < len(row))
        is_settled = self.grid.separator == "," or numbers.has_decimal_point(cells)
        return pa.float64() if is_settled else pa.int64()

    def _points_may_group(self, columns: Sequence[int]) -> bool:
        """Whether the numbers read like 950 and 1.200, as a European spreadsheet saves them."""
        if self.grid.separator == "," or self._is_typed:
            return False
        tops = [self._cells[column].head(_PEEK) for column in columns[:_PEEK]]
        if numbers.decimal_marks(pl.concat(tops)) or not any(map(numbers.stops_at_999, tops)):
            return False
        pointed = (c.filter(c.str.contains(".", literal=True)) for _, c in self._chunks(columns))
        return any(numbers.ambiguous(cells).any() for cells in pointed)

    def _drop_empty_rows(self) -> None:
        empty = np.arange(self.height, dtype=np.int32)
        for column in sorted(self._cells, key=self.is_plain, reverse=True):
            cells = self._cells[column]
            if not empty.size or (self.is_plain(column) and not cells.has_nulls()):
                return
            cells = cells if empty.size == self.height else cells.gather(empty)
            blank = (
                cells.is_null() if self.is_plain(column) else cells.str.strip_chars(BLANKS) == ""
            )
            empty = empty[blank.to_numpy()]
        if empty.size:
            self.keep(~np.isin(np.arange(self.height), empty))

    def _drop_totals(self) -> None:
        """Set aside last rows that are named Total or Mean, and hold a column's sum or mean."""
        labels = [self._cells[column].tail(_MOST_SUMMARIES) for column in self.columns[:3]]
        named = [
            any(key(str(cell)) in _SUMMARIES for cell in row) for row in zip(*labels, strict=True)
        ]
        kept = self.height - [*named[::-1], False].index(False)
        if kept == self.height or kept < 2:
            return
        values, _ = self.parse(self.columns)
        sums = np.nansum(values[:kept], axis=0)
        fits = [np.isclose(values[kept:], summary, rtol=1e-2) for summary in (sums, sums / kept)]
        if ((fits[0] | fits[1]) & (sums != 0)).any(axis=1).all():
            note(f"{self.grid.path}, line {self.lines[kept]}: set aside totals or means.")
            self.keep(np.arange(self.height) < kept)


def _stripped(cells: pl.Series) -> pl.Series:
    cells = cells.str.strip_chars(BLANKS)
    return cells.set(is_blank, None) if (is_blank := cells == "").any() else cells


def _to_floats(cells: pl.Series, decimal: str) -> np.ndarray:
    return numbers.plain_spelling(cells, decimal).cast(pl.Float64, strict=False).to_numpy()


def _among(cells: pl.Series, spellings: Collection[str]) -> np.ndarray:
    lowered = cells.fill_null("").str.to_lowercase()
    return lowered.is_in(pl.Series(list(spellings), dtype=pl.String).implode()).to_numpy()
