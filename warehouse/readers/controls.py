"""A 0/1 matrix that says which probes hybridize to which clones."""

from pathlib import Path

import numpy as np

from .grid import Grid
from .matrix import Matrix, read_matrix
from .numbers import MISSING
from .table import Table

_UNKNOWN = (*MISSING, "n", "?")
_SPELLINGS = {"true": "1", "false": "0", "yes": "1", "no": "0"}


def read_controls(path: Path) -> Matrix:
    """Read clones in rows and probes in columns. An unknown cell (blank, N, ? or NA) is NaN."""
    table = Table(Grid(path, "controls"))
    for column in table.columns:
        words = table.text(column).str.to_lowercase()
        if words.is_in([*_SPELLINGS, *_UNKNOWN, "0", "1"]).all() and column != table.columns[0]:
            table.rewrite(column, words.replace(_SPELLINGS))
    matrix = read_matrix(table, samples_in="rows", missing=_UNKNOWN, descriptive=[])
    values = matrix.values
    for row, column in np.argwhere(~(np.isin(values, (0, 1)) | np.isnan(values)))[:1]:
        raise table.error(
            row,
            f"column {matrix.features[column]!r} holds {values[row, column]:g}, where 0, 1 or N "
            "belongs. Correct it; intensities go to `ingest intensities`.",
        )
    return matrix
