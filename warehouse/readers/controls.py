"""A 0/1 matrix that says which probes hybridize to which clones."""

from pathlib import Path

import numpy as np
import polars as pl

from .grid import Grid
from .matrix import Matrix, refuse_repeats
from .numbers import MISSING
from .table import Table

_UNKNOWN = (*MISSING, "n", "?")
_SPELLINGS = {"true": "1", "false": "0", "yes": "1", "no": "0"}


def read_controls(path: Path) -> Matrix:
    """Read clones in rows and probes in columns. An unknown cell (blank, N, ? or NA) is NaN."""
    table = Table(Grid(path, "controls"))
    first, *columns = table.columns
    probes = [table.names[column] for column in columns]
    if not probes or not all(probes) or len(set(probes)) < len(probes):
        problem = "it needs a column of clones, then a column for each probe under its own name."
        raise table.grid.error(table.header.line, problem)
    clones = table.text(first, required=True).to_list()
    refuse_repeats(table, clones, "clone")
    for column in columns:
        table.rewrite(column, table.text(column).str.to_lowercase().replace(_SPELLINGS))
    values, is_text = table.parse(columns, missing=_UNKNOWN)
    for row, place in np.argwhere(is_text | ~(np.isin(values, (0, 1)) | np.isnan(values)))[:1]:
        raise table.error(
            row,
            f"column {probes[place]!r} holds {table.text(columns[place])[int(row)][:40]!r}, where "
            "0, 1 or N belongs. Correct it; intensities go to `ingest intensities`, and sequences "
            "to `ingest sequences`.",
        )
    return Matrix(clones, probes, values, pl.DataFrame())
