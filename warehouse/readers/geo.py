"""GEO series matrices: values under accessions, with each sample's characteristics above them."""

import re
from collections import defaultdict
from dataclasses import replace

import polars as pl

from .grid import Grid, Row
from .matrix import ATTRIBUTES, Matrix, read_matrix
from .matrix_layout import matrix_table
from .numbers import MISSING

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"
_DESCRIPTION = re.compile(
    r"!sample_(title|platform_id|source_name|organism|label|characteristics)(?:_ch(\d+))?"
)
_NO_TABLE = "the series has no table of values. Ingest its supplementary files from GEO instead."


def read_geo(grid: Grid) -> Matrix | None:
    """The series as a matrix, or None if the file is no series matrix."""
    if not any(row.cells[0].lower().startswith(("!series_", "!sample_")) for row in grid.head):
        return None
    rows, above = grid.rows(grid.text, grid.separator), []
    for row in rows:
        if row.cells[0].lower() == _BEGIN:
            break
        above.append(row)
    header, first = next(rows, None), next(rows, None)
    if header is None or first is None or first.cells[0].lower() == _END:
        raise grid.error(None, _NO_TABLE)
    table = matrix_table(grid, header, end=_END)
    matrix = read_matrix(table, samples_in="columns", missing=MISSING, by_name=False)
    attributes = _attributes(above, header).filter(pl.col("sample").is_in(matrix.samples))
    return replace(matrix, attributes=attributes)


def _attributes(above: list[Row], header: Row) -> pl.DataFrame:
    """Characteristics are read cell by cell: one row may hold different ones for each sample."""
    found: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for row in above:
        if not (title := _DESCRIPTION.fullmatch(row.cells[0].lower())):
            continue
        field, channel = title[1], title[2] or "1"
        for sample, cell in zip(header.cells[1:], row.cells[1:], strict=False):
            name, value = field, cell
            if field == "characteristics" and ":" in cell[1:]:
                name, value = (part.strip() for part in cell.split(":", 1))
            elif field == "label":
                name = "dye"
            if value:
                found[sample, name if channel == "1" else f"{name}_ch{channel}"][value] = None
    cells = [(*key, "; ".join(values)) for key, values in found.items()]
    return pl.DataFrame(cells, ATTRIBUTES, orient="row")
