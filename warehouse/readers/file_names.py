"""The sample that a file is named after."""

import re
from pathlib import Path

from .spreadsheet import split_sheet

COMPRESSED = "gz|bz2|xz|zst"  # endings, as a regular expression


def sample_name(path: Path) -> str:
    """The name of a file that holds one sample, less its endings; or of its sheet."""
    file, sheet = split_sheet(path)
    return sheet or Path(uncompressed_name(file)).stem


def uncompressed_name(path: Path) -> str:
    return re.sub(rf"(?i)\.({COMPRESSED})$", "", path.name)
