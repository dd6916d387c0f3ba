"""bigWig files, read whole.

pybigtools makes a Python tuple of each row, and meets a damaged file with a Rust panic or an abort.
Here each block of rows is one array, and the tests hold the result to that library's.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from .. import limits
from ..messages import file_error
from .track import LAST_POSITION, Track

MAGIC = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")  # little-endian, big-endian
_NAME_TREE_HEADER, _INDEX_HEADER, _BLOCK_HEADER = 32, 48, 24
_WORDS = {1: 3, 2: 2, 3: 1}  # 32-bit words a row, in bedGraph, variableStep and fixedStep blocks
_LARGEST_BLOCK = _BLOCK_HEADER + 12 * 0xFFFF


def read_bigwig(path: Path, content: bytes) -> Track:
    if not content.endswith(MAGIC):
        problem = "it is truncated: a bigWig's end mark is missing. Copy it again."
        raise file_error(path, None, problem)
    try:
        return _BigWig(path, content).track()
    except (struct.error, zlib.error, ValueError, KeyError, OverflowError) as error:
        problem = f"it is damaged or truncated ({error}). Copy it again."
        raise file_error(path, None, problem) from None


class _BigWig:
    def __init__(self, path: Path, content: bytes) -> None:
        self.path, self.content = path, content
        self.order = "<" if content.startswith(MAGIC[0]) else ">"
        self.names_at, self.index_at, self.is_compressed = self._unpack("8xQ8xQ20xI", 0)

    def track(self) -> Track:
        sequences = self._sequences()
        places = {number: place for place, number in enumerate(sequences)}
        blocks, total = [], 0
        for offset, size in self._leaves(self.index_at + _INDEX_HEADER, "16xQQ", "16xQ"):
            number, starts, ends, values = self._block(self.content[offset : offset + size])
            blocks.append((places[number], starts, ends, values))
            if (total := total + len(values)) * 3 * values.itemsize > limits.FILE_BYTES:
                problem = f"its rows take over {limits.FILE_BYTES >> 30} GiB, the limit. Split it."
                raise file_error(self.path, None, problem)
        if not total:
            raise file_error(self.path, None, "it holds no values. Export it again.")
        codes, *columns = zip(*blocks, strict=True)
        start, end, value = map(np.concatenate, columns)
        if ((start >= end) | (end > LAST_POSITION)).any():
            raise ValueError("a row ends before it starts")
        lengths = dict(sequences.values())
        names = pl.Series(list(lengths), dtype=pl.Enum(list(lengths)))
        rows = {
            "sequence": names.gather(np.array(codes, np.uint32).repeat([*map(len, columns[0])])),
            "start_pos": start.view(np.int32) + 1,
            "end_pos": end.view(np.int32),
            "value": value.view(np.float32),
        }
        return Track(
            pl.DataFrame(rows), lengths={n: bases for n, bases in lengths.items() if bases}
        )

    def _sequences(self) -> dict[int, tuple[str, int]]:
        """Each sequence's name and length, by its number."""
        (width,) = self._unpack("8xI", self.names_at)
        leaves = self._leaves(self.names_at + _NAME_TREE_HEADER, f"{width}sII", f"{width}xQ")
        found = {number: (name.rstrip(b"\0").decode(), length) for name, number, length in leaves}
        if len({name for name, _ in found.values() if name}) < len(found):
            raise ValueError("a sequence has no name of its own")
        if any(length > LAST_POSITION for _, length in found.values()):
            raise ValueError(f"a sequence has over {LAST_POSITION:,} bases, the limit")
        return found

    def _leaves(self, root: int, leaf: str, branch: str) -> Iterator[tuple]:
        """The items of a tree in order. `leaf` and `branch` are the layouts of a node's items."""
        waiting, seen = [root], set()
        while waiting:
            if (node := waiting.pop()) in seen:
                raise ValueError("its index loops")
            seen.add(node)
            is_leaf, count = self._unpack("BxH", node)
            layout = leaf if is_leaf else branch
            size = struct.calcsize(self.order + layout)
            items = (self._unpack(layout, node + 4 + size * place) for place in range(count))
            if is_leaf:
                yield from items
            else:
                waiting += reversed([child for (child,) in items])

    def _block(self, stored: bytes) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
        """A block's sequence, 0-based starts, ends, and the bits of its values."""
        if self.is_compressed:
            inflater = zlib.decompressobj()
            stored = inflater.decompress(stored, _LARGEST_BLOCK + 1)
            if not inflater.eof:
                raise ValueError("a block does not end")
        number, first, step, span, form, count = struct.unpack_from(
            f"{self.order}II4xIIBxH", stored
        )
        words = np.frombuffer(stored, f"{self.order}u4", count * _WORDS[form], _BLOCK_HEADER)
        rows = words.astype(np.uint32, copy=False).reshape(count, _WORDS[form])
        start = rows[:, 0] if _WORDS[form] > 1 else first + step * np.arange(count, dtype=np.uint32)
        return number, start, rows[:, 1] if _WORDS[form] > 2 else start + span, rows[:, -1]

    def _unpack(self, layout: str, offset: int) -> tuple:
        return struct.unpack_from(self.order + layout, self.content, offset)
