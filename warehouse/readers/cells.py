"""Splits the lines below a header into cells, and refuses ragged rows."""

from collections.abc import Collection

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv as arrow_csv

from .. import limits
from .grid import Grid, Row

# Excel leaves out trailing separators for 16 rows at a time, when none of them needs any.
_EXCEL_BLOCK = 16

Cells = tuple[list[pl.Series], np.ndarray]  # the wanted columns as text, and each row's line


def split_cells(
    grid: Grid, header: Row, wanted: list[int], end: str | None, numeric: Collection[int] = ()
) -> Cells:
    """The `wanted` columns below `header`, up to the line that starts with `end` if given.

    The `numeric` ones come as floats if all their cells are plain numbers.
    """
    text, start = grid.text, 0
    for _ in range(header.last_line):
        start = text.find(b"\n", start) + 1 or len(text)
    stop = text.find(b"\n" + end.encode(), max(start - 1, 0)) + 1 if end else len(text)
    if end and not stop:
        raise grid.error(None, f"it is truncated: the line {end} is missing. Copy it again.")
    body = memoryview(text)[start:stop]
    lines = _line_ends(body) + (text[stop - 1 : stop] != b"\n")
    if lines * len(header.cells) > limits.CELLS:
        raise grid.error(None, f"it has over {limits.CELLS:,} cells, the limit. Split it.")
    typed = _regular(grid, header, body, wanted, lines, numeric) if numeric else None
    return (
        typed
        or _regular(grid, header, body, wanted, lines, ())
        or _irregular(grid, header, body, wanted)
    )


def _line_ends(body: memoryview) -> int:
    """NumPy counts several times faster than `bytes.count`, and lets other threads run."""
    codes = np.frombuffer(body, np.uint8)
    blocks = np.array_split(codes, len(codes) // (1 << 22) + 1)
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _regular(
    grid: Grid,
    header: Row,
    body: memoryview,
    wanted: list[int],
    lines: int,
    numeric: Collection[int],
) -> Cells | None:
    """The fast way, for when each line is one row and all rows have one width."""
    named = len(header.cells)
    below = next((row for row in grid.head if row.line > header.last_line), header)
    width = len(below.cells)
    if not body or width <= wanted[-1] or any(header.cells[width:]):
        return None
    names = [str(column) for column in (*wanted, *range(named, width))]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body),
            arrow_csv.ReadOptions(
                column_names=[str(column) for column in range(width)],
                block_size=min(max(1 << 22, width << 13), 1 << 30),
            ),
            arrow_csv.ParseOptions(delimiter=grid.separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                include_columns=names,
                column_types={n: pa.float64() if int(n) in numeric else pa.string() for n in names},
                null_values=[],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = [pl.Series(column) for column in table.columns]
    spills = any((column != "").any() for column in columns[len(wanted) :])
    texts = [column for column in columns if column.dtype == pl.String]
    open_quote = any("\n" in column[-1] for column in texts if len(column))
    is_quoted = bool(texts) and b'"' in grid.text
    spaced_quote = is_quoted and pl.concat(texts).str.starts_with(' "').any()
    infinite = any(not np.isfinite(c.to_numpy()).all() for c in columns if c.dtype == pl.Float64)
    if table.num_rows != lines or spills or open_quote or spaced_quote or infinite:
        return None
    return columns[: len(wanted)], np.arange(lines, dtype=np.int32) + header.last_line + 1


def _irregular(grid: Grid, header: Row, body: memoryview, wanted: list[int]) -> Cells:
    """Row by row, to follow cells across lines and to name the line at fault."""
    named = len(header.cells)
    needed = max((column + 1 for column in wanted if header.cells[column]), default=0)
    text = bytes(body)
    final_line = header.last_line + text.count(b"\n") + 1  # exists only if no line end closes it
    columns: list[list[str]] = [[] for _ in wanted]
    lines, row = [], None
    block_widths = {(header.line - 1) // _EXCEL_BLOCK: named}
    for row in grid.rows(text, grid.separator, first_line=header.last_line + 1):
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
    last_row = text.split(b"\n", row.line - header.last_line - 1)[-1] if row else b""
    if row and last_row.count(b'"') % 2:
        raise grid.error(row.line, "a quotation mark is never closed. Close or delete it.")
    return [pl.Series(cells, dtype=pl.String) for cells in columns], np.array(lines, np.int32)
