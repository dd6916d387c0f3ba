"""bigWig files."""

import io
from pathlib import Path

import numpy as np
import polars as pl
import pybigtools

from ..messages import file_error
from .track import LAST_POSITION, Track

MAGIC = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")  # in either byte order
_RECORD = np.dtype([("start", np.int32), ("end", np.int32), ("value", np.float32)])


def read_bigwig(path: Path, content: bytes) -> Track:
    if not content.endswith(MAGIC):
        raise file_error(
            path, None, "it is truncated: a bigWig's end mark is missing. Copy it again."
        )
    try:
        lengths, records = _records(content)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in the library is no Exception
        raise file_error(
            path, None, f"it is damaged or truncated ({error}). Copy it again."
        ) from None
    if not any(map(len, records)):
        raise file_error(path, None, "it holds no values. Export it again.")
    names = pl.Enum(list(lengths))
    parts = [
        pl.DataFrame(
            {
                "sequence": pl.repeat(name, len(rows), dtype=names, eager=True),
                "start_pos": rows["start"] + 1,
                "end_pos": rows["end"],
                "value": rows["value"],
            }
        )
        for name, rows in zip(lengths, records, strict=True)
    ]
    return Track(pl.concat(parts), lengths=lengths)


def _records(content: bytes) -> tuple[dict[str, int], list[np.ndarray]]:
    with pybigtools.open(io.BytesIO(content)) as file:
        lengths = {name: length for name, length in file.chroms().items() if length}
        if not lengths or "" in lengths or max(lengths.values()) > LAST_POSITION:
            raise ValueError(f"its sequences must have names, and at most {LAST_POSITION:,} bases")
        return lengths, [np.fromiter(file.records(name), _RECORD) for name in lengths]
