"""A file's bytes, and its text."""

import unicodedata
from pathlib import Path

import charset_normalizer
from xopen import xopen

from .. import limits
from ..messages import file_error
from .kinds import refuse_other_kind

_CHUNK = 1 << 24


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if it is gzip, bzip2, xz or zstd."""
    chunks, size = [], 0
    with path.open("rb") as raw:
        try:
            with xopen(raw, "rb", threads=0) as file:
                while size <= limits.FILE_BYTES and (chunk := file.read(_CHUNK)):
                    chunks.append(chunk)
                    size += len(chunk)
        except Exception as error:  # each decompressor has errors of its own
            raise file_error(
                path, None, f"it is truncated or damaged ({error}). Copy it again."
            ) from None
    if size > limits.FILE_BYTES:
        problem = f"it holds over {limits.FILE_BYTES >> 30} GiB, the limit for a file. Split it."
        raise file_error(path, None, problem)
    if not size:
        raise file_error(path, None, "it is empty. Export it again.")
    return b"".join(chunks)


def decode(path: Path, content: bytes, *commands: str) -> bytes:
    """Text in UTF-8, UTF-16 or Windows-1252 as UTF-8, with composed accents and `\\n` line ends.

    A file that is plainly for another than these `ingest` commands is refused.
    """
    refuse_other_kind(path, content, *commands)
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings).best()
    if match is None or "\0\0" in (text := str(match))[:4096]:
        problem = "it is not text in UTF-8, UTF-16 or Windows-1252. Export it as text or .xlsx."
        raise file_error(path, None, problem)
    encoded = unicodedata.normalize("NFC", text.removeprefix("\ufeff")).encode()
    return encoded.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in encoded else encoded


def read_text(path: Path, *commands: str) -> bytes:
    """The file's text, as `decode` gives it."""
    return decode(path, read_bytes(path), *commands)
