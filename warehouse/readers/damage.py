"""Signs that a text file with no checksum or end mark was damaged or cut."""

from pathlib import Path

import numpy as np

from ..messages import file_error, note


def check_intact(path: Path, text: bytes) -> None:
    """Refuse the zeros or noise that a failed copy leaves, and doubt a last line with no end.

    Zeros can swallow whole lines and leave one that parses. A cut inside a line's last field
    leaves no other trace than the missing line end.
    """
    codes = np.frombuffer(text, np.uint8)
    if len(codes) and codes.min() < ord("\t"):
        line = text.count(b"\n", 0, int(np.argmax(codes < ord("\t")))) + 1
        raise file_error(path, line, "it is damaged: some bytes are not text. Copy it again.")
    if not text.endswith((b"\n", b"\n//")):  # GenBank's end mark needs no line end
        note(f"{path}: its last line has no line end. Check that the file is not truncated.")
