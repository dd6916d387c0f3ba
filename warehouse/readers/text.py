"""A file's bytes, and its text."""

import io
import math
import re
import unicodedata
from pathlib import Path

import charset_normalizer
from xopen import xopen

from .. import limits
from ..messages import file_error
from .kinds import refuse_other_kind

_CHUNK = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if it is gzip, bzip2, xz or zstd."""
    with path.open("rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as file:
                # A plain file comes in one read, which BytesIO shares without a copy.
                content = io.BytesIO(file.read(min(path.stat().st_size, limits.FILE_BYTES) + 1))
                content.seek(0, io.SEEK_END)
                while content.tell() <= limits.FILE_BYTES and (chunk := file.read(_CHUNK)):
                    content.write(chunk)
        except Exception as error:  # each decompressor has errors of its own
            raise file_error(
                path, None, f"it is truncated or damaged ({error}). Copy it again."
            ) from None
    if content.tell() > limits.FILE_BYTES:
        problem = f"it holds over {limits.FILE_BYTES >> 30} GiB, the limit for a file. Split it."
        raise file_error(path, None, problem)
    if not content.tell():
        raise file_error(path, None, "it is empty. Export it again.")
    return content.getvalue()


def decode(path: Path, content: bytes, *commands: str) -> bytes:
    """Text in UTF-8, UTF-16 or Windows-1252 as UTF-8, with composed accents and `\\n` line ends.

    A file that is plainly for another than these `ingest` commands is refused.
    """
    refuse_other_kind(path, content, *commands)
    text = content if content.isascii() else _as_utf8(content)
    if text is None or text.count(b"\0", 0, 4096) * 4 > len(text[:4096]):
        problem = "it is not text in UTF-8, UTF-16 or Windows-1252. Export it as text or .xlsx."
        raise file_error(path, None, problem)
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.replace(b"\r", b"")  # many times quicker than replacing a pair


def _as_utf8(content: bytes) -> bytes | None:
    # Tables of codes do not read as a language, so the first encoding that fits is taken.
    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return match and unicodedata.normalize("NFC", str(match).removeprefix("\ufeff")).encode()


def read_text(path: Path, *commands: str) -> bytes:
    """The file's text, as `decode` gives it."""
    return decode(path, read_bytes(path), *commands)
