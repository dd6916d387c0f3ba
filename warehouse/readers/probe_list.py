"""Lists of probes: one a line, or the first column of a table."""

from pathlib import Path

from .grid import Grid, key
from .text import read_text

_HEADERS = ("probe", "probes", "probeid", "probename", "id", "name", "control", "controls")


def read_probe_list(path: Path) -> list[str]:
    """The names below the header, if there is one. Lines that start with # are comments."""
    text = read_text(path, "intensities")
    grid = Grid(path, text=text)  # only for its separator, as it would split names at spaces
    firsts = (row.cells[0] for row in grid.rows(text, grid.separator))
    names = [name for name in firsts if name and not name.startswith("#")]
    return names[1:] if names and key(names[0]) in _HEADERS else names
