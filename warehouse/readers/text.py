"""A file's bytes, and its text."""

import io
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np
from xopen import xopen

from .. import limits
from ..messages import file_error, note
from .kinds import refuse_other_kind

COMPRESSED = "gz|bz2|xz|zst"  # endings, as a regular expression
_CHUNK = 1 << 20
_UNMEASURED = 1 << 28  # a file that unpacks to more is measured before it is held in memory
_ZEROED = bytes(8)  # fewer are stray characters
_HEADER_BYTES = 1 << 13
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def refuse_oversize(path: Path, size: int) -> None:
    if size > limits.FILE_BYTES:
        problem = f"it holds over {limits.FILE_BYTES >> 30} GiB, the limit for a file. Split it."
        raise file_error(path, None, problem)


def uncompressed_name(path: Path) -> str:
    return re.sub(rf"(?i)\.({COMPRESSED})$", "", path.name)


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if it is gzip, bzip2, xz or zstd."""
    refuse_oversize(path, on_disk := path.stat().st_size)
    most = max(on_disk, _UNMEASURED)
    with _opened(path) as file:
        # A plain file comes in one read, which BytesIO shares without a copy.
        content = io.BytesIO(file.read(on_disk + 1))
        size = content.seek(0, io.SEEK_END)
        while size <= limits.FILE_BYTES and (chunk := file.read(_CHUNK)):
            size += content.write(chunk) if size <= most else len(chunk)
    refuse_oversize(path, size)
    if not size:
        raise file_error(path, None, "it is empty. Export it again.")
    if size == content.tell():
        return content.getvalue()
    content.close()
    with _opened(path) as file:
        return file.read(size)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as file:
                yield file
        except MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            problem = f"it is truncated or damaged ({error}). Copy it again."
            raise file_error(path, None, problem) from None


def decode(path: Path, content: bytes, *commands: str) -> bytes:
    """Text in UTF-8, UTF-16 or Windows-1252 as UTF-8, with composed accents and `\\n` line ends.

    A file that is plainly for another than these `ingest` commands is refused.
    """
    refuse_other_kind(path, content, *commands)
    text = content if content.isascii() else _as_utf8(content)
    if text is None or text.count(b"\0", 0, 4096) * 4 > len(text[:4096]):
        problem = "it is not text in UTF-8, UTF-16 or Windows-1252. Export it as text or .xlsx."
        raise file_error(path, None, problem)
    _refuse_zeroed(path, text)
    return _with_newlines(text) if b"\r" in text else text


def _refuse_zeroed(path: Path, text: bytes) -> None:
    """The zeros that a failed copy leaves can swallow whole lines, and leave one that parses."""
    if b"\0" in text and (start := text.find(_ZEROED)) >= 0:
        line = text.count(b"\n", 0, start) + 1
        raise file_error(path, line, "it is damaged: some bytes are not text. Copy it again.")


def doubt_last_line(path: Path, text: bytes) -> None:
    """A cut inside a line's last field leaves no other trace than the missing line end."""
    is_checked = uncompressed_name(path) != path.name or text.endswith(b"\n//")  # as GenBank ends
    if not text.endswith(b"\n") and not is_checked:
        note(f"{path}: its last line has no line end. Check that the file is not truncated.")


def _with_newlines(text: bytes) -> bytes:
    codes = np.frombuffer(text, np.uint8)
    if (codes.take(np.flatnonzero(codes == ord("\r")) + 1, mode="clip") == ord("\n")).all():
        return text.replace(b"\r", b"")  # many times quicker than replacing a pair
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _as_utf8(content: bytes) -> bytes | None:
    # Often only a header has more than ASCII, such as GenePix's R². UTF-16 has NULs throughout.
    cut = content.find(b"\n", _HEADER_BYTES) + 1
    head, rest = content[:cut], content[cut:]
    if b"\0" in head or not rest.isascii():
        head, rest = content, b""
    # Tables of codes do not read as a language, so the first encoding that fits is taken.
    matches = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return match and unicodedata.normalize("NFC", str(match).removeprefix("\ufeff")).encode() + rest


def read_text(path: Path, *commands: str) -> bytes:
    """The file's text, as `decode` gives it."""
    return decode(path, read_bytes(path), *commands)
