"""The sample that a file is named after."""

from pathlib import Path

from .spreadsheet import split_sheet
from .text import uncompressed_name


def sample_name(path: Path) -> str:
    """The name of a file that holds one sample, less its endings; or of its sheet."""
    file, sheet = split_sheet(path)
    return sheet or Path(uncompressed_name(file)).stem
