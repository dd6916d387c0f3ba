"""Lists of probes: one a line, or the first column of a table."""

from pathlib import Path

from .grid import Grid, key
from .text import read_text

_HEADERS = ("probe", "probes", "probeid", "probename", "id", "name", "control", "controls")


def read_probe_list(path: Path) -> list[str]:
    """The names below the header, if there is one. Lines that start with # are comments."""
    grid = Grid(path, "intensities")
    text, separator = read_text(path), grid.separator  # the grid's text has no spaces in names
    names = [row.cells[0] for row in grid.rows(text, separator) if row.cells[0][:1] not in "#"]
    return names[1:] if names and key(names[0]) in _HEADERS else names
