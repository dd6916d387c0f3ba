"""Splits the lines below a header into cells, and refuses ragged rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv as arrow_csv

from .. import limits
from ..columns import all_finite
from .grid import Grid, Row

# Excel leaves out trailing separators for 16 rows at a time, when none of them needs any.
_EXCEL_BLOCK = 16

Types = Mapping[int, pa.DataType]  # by column
Cells = tuple[list[pl.Series], np.ndarray]  # the wanted columns as text, and each row's line


@dataclass(frozen=True)
class Body:
    """Whole lines below a header."""

    text: memoryview
    first_line: int
    lines: int


def bodies(grid: Grid, header: Row, end: str | None, piece_bytes: int | None) -> Iterator[Body]:
    """What lies below `header`, up to any line that starts with `end`: whole, or in pieces."""
    text, start = grid.text, 0
    for _ in range(header.last_line):
        start = text.find(b"\n", start) + 1 or len(text)
    stop = text.find(b"\n" + end.encode(), max(start - 1, 0)) + 1 if end else len(text)
    if end and not stop:
        raise grid.error(None, f"it is truncated: the line {end} is missing. Copy it again.")
    line = header.last_line + 1
    for left in range((stop - start) // (piece_bytes or stop + 1), -1, -1):
        cut = text.find(b"\n", start + (stop - start) // (left + 1), stop) + 1 or stop
        piece = memoryview(text)[start:cut]
        lines = _line_ends(piece) + (text[cut - 1 : cut] != b"\n")
        if (line + lines) * len(header.cells) > limits.CELLS:
            raise grid.error(None, f"it has over {limits.CELLS:,} cells, the limit. Split it.")
        yield Body(piece, line, lines)
        start, line = cut, line + lines


def split_cells(grid: Grid, header: Row, body: Body, wanted: list[int], numeric: Types) -> Cells:
    """The `wanted` columns. The `numeric` ones come as floats if all are of their type or blank."""
    typed = _regular(grid, header, body, wanted, numeric) if numeric else None
    return (
        typed or _regular(grid, header, body, wanted, {}) or _irregular(grid, header, body, wanted)
    )


def _line_ends(body: memoryview) -> int:
    """NumPy counts several times faster than `bytes.count`, and lets other threads run."""
    codes = np.frombuffer(body, np.uint8)
    blocks = np.array_split(codes, len(codes) // (1 << 22) + 1)
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _regular(
    grid: Grid, header: Row, body: Body, wanted: list[int], numeric: Types
) -> Cells | None:
    """The fast way, for when each line is one row and all rows have one width."""
    named = len(header.cells)
    below = next((row for row in grid.head if row.line > header.last_line), header)
    width = len(below.cells)
    if not body.text or width <= wanted[-1] or any(header.cells[width:]):
        return None
    names = [str(column) for column in (*wanted, *range(named, width))]
    block_size = min(max(1 << 22, width << 13), 1 << 30)
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body.text),
            arrow_csv.ReadOptions(
                column_names=[str(column) for column in range(width)],
                block_size=block_size,
                use_threads=len(body.text) > block_size,
            ),
            arrow_csv.ParseOptions(delimiter=grid.separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                include_columns=names,
                column_types={name: numeric.get(int(name), pa.string()) for name in names},
                null_values=[""],  # among numbers only
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = [pl.Series(column) for column in table.columns]
    columns = [c.cast(pl.Float64) if c.dtype == pl.Int64 else c for c in columns]
    spills = any((column != "").any() for column in columns[len(wanted) :])
    texts = [column for column in columns if column.dtype == pl.String]
    open_quote = any("\n" in column[-1] for column in texts if len(column))
    is_quoted = bool(texts) and grid.has_quotes
    spaced_quote = is_quoted and pl.concat(texts).str.starts_with(' "').any()
    infinite = not all(all_finite(c) for c in columns if c.dtype == pl.Float64)
    if table.num_rows != body.lines or spills or open_quote or spaced_quote or infinite:
        return None
    return columns[: len(wanted)], np.arange(body.lines, dtype=np.int32) + body.first_line


def _irregular(grid: Grid, header: Row, body: Body, wanted: list[int]) -> Cells:
    """Row by row, to follow cells across lines and to name the line at fault."""
    named = len(header.cells)
    needed = max((column + 1 for column in wanted if header.cells[column]), default=0)
    text = bytes(body.text)
    final_line = body.first_line + text.count(b"\n")  # exists only if no line end closes it
    columns: list[list[str]] = [[] for _ in wanted]
    lines, row = [], None
    block_widths = {(header.line - 1) // _EXCEL_BLOCK: named}
    for row in grid.rows(text, grid.separator, first_line=body.first_line):
        width = len(row.cells)
        is_cut = row.last_line == final_line and any(header.cells[width:])
        block_width = block_widths.setdefault((row.line - 1) // _EXCEL_BLOCK, width)
        is_ragged = width != block_width and min(width, block_width) < needed
        if is_ragged or is_cut or any(row.cells[named:]):
            raise grid.error(
                lines[-1] if is_ragged and width > block_width < needed else row.line,
                f"the row does not have the header's {named} cells. The file may be "
                "truncated, or a cell may hold a separator and need quotation marks.",
            )
        for cells, column in zip(columns, wanted, strict=True):
            cells.append(row.cells[column] if column < width else "")
        lines.append(row.line)
    last_row = text.split(b"\n", row.line - body.first_line)[-1] if row else b""
    if row and last_row.count(b'"') % 2:
        raise grid.error(row.line, "a quotation mark is never closed. Close or delete it.")
    return [pl.Series(cells, dtype=pl.String) for cells in columns], np.array(lines, np.int32)
