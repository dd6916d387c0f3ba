"""A 0/1 matrix that says which probes hybridize to which clones."""

from pathlib import Path

import numpy as np

from ..messages import UserError
from .grid import Grid
from .matrix import Matrix, read_matrix
from .numbers import MISSING
from .table import Table

_UNKNOWN = (*MISSING, "n", "?")
_SPELLINGS = {
    **dict.fromkeys(("1", "+", "true", "t", "yes", "pos", "positive", "present"), "1"),
    **dict.fromkeys(("0", "false", "f", "no", "neg", "negative", "absent"), "0"),
}
# Beside Y or X, an N or a blank may mean no; without a plus, a dash may mean unknown.
_UNCLEAR = ("y", "x", "-")


def read_controls(path: Path) -> Matrix:
    """Read clones in rows and probes in columns. An unknown cell (blank, N, ? or NA) is NaN."""
    table = Table(Grid(path, "controls"))
    _respell(table)
    matrix = read_matrix(table, samples_in="rows", missing=_UNKNOWN, descriptive=[])
    values = matrix.values
    for row, column in np.argwhere(~(np.isin(values, (0, 1)) | np.isnan(values)))[:1]:
        raise _refusal(table, row, matrix.features[column], f"{values[row, column]:g}")
    return matrix


def _respell(table: Table) -> None:
    """Turn words for 0 and 1 into digits, in the columns that hold little else."""
    columns = {c: table.text(c).fill_null("").str.to_lowercase() for c in table.columns[1:]}
    has_plus = any((words == "+").any() for words in columns.values())
    spellings = _SPELLINGS | ({"-": "0", "\u2212": "0"} if has_plus else {})
    for column, words in columns.items():
        if 2 * words.is_in([*spellings, *_UNKNOWN, *_UNCLEAR]).sum() > len(words):
            spelled = words.replace(spellings)
            for row in spelled.is_in(_UNCLEAR).arg_true()[:1]:
                raise _refusal(table, row, table.names[column], repr(table.text(column)[row]))
            table.rewrite(column, spelled)


def _refusal(table: Table, row: int, column: str, cell: str) -> UserError:
    return table.error(
        row,
        f"column {column!r} holds {cell}, where 0, 1 or N (unknown) belongs. "
        "Correct it; intensities go to `ingest intensities`.",
    )
