"""bigWig files (Kent et al. 2010), read whole.

Every offset and count is checked against the file, so that damage ends in an error. The libraries
trust them, and abort the process on some damaged files.
"""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..messages import file_error
from .text import refuse_oversize
from .track import LAST_POSITION, Track, repeated_sequences

_BYTE_ORDERS = {b"\x26\xfc\x8f\x88": "<", b"\x88\x8f\xfc\x26": ">"}
MAGIC = tuple(_BYTE_ORDERS)
_END_MARK_SINCE = 4  # the version of the format that first repeats MAGIC at the end

# As `struct` formats, with the fields that are not needed passed over.
_HEADER = "4x H 2x Q 8x Q 20x I"  # version; the two trees' offsets; 0 if blocks are not compressed
_NAME_TREE = "8x I 4x Q 8x"  # the bytes in a name, and the number of sequences
_BLOCK_TREE = "8x Q 32x"  # the number of blocks
_NODE = "? x H"  # whether it is a leaf, and the number of its items
_BLOCK = "I I 4x I I B x H"  # sequence, start, step, span, form, and the number of rows

_FIELDS = {1: ("start", "end", "value"), 2: ("start", "value"), 3: ("value",)}  # by form
_ROW_BYTES = 12  # of the widest form
_LARGEST_BLOCK = struct.calcsize(_BLOCK) + 0xFFFF * _ROW_BYTES

_Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # 0-based starts, ends and values


def read_bigwig(path: Path, content: bytes) -> Track:
    names, blocks, rows = [], [], 0
    try:
        file = _BigWig(content)
        for name, block in file.blocks():
            names.append(name)
            blocks.append(block)
            rows += len(block[0])
            refuse_oversize(path, rows * _ROW_BYTES)
    except (ValueError, zlib.error) as error:
        problem = f"it is damaged or truncated ({error}). Copy it again."
        raise file_error(path, None, problem) from None
    if not rows:
        raise file_error(path, None, "it holds no values. Export it again.")
    start, end, value = map(np.concatenate, zip(*blocks, strict=True))
    sequence = repeated_sequences(pl.Series(names), [len(block[0]) for block in blocks])
    columns = {"sequence": sequence, "start_pos": start + 1, "end_pos": end, "value": value}
    return Track(pl.DataFrame(columns), lengths=dict(file.sequences.values()))


class _BigWig:
    """A tree of sequences, and a tree that lists blocks of rows. Damage raises ValueError."""

    def __init__(self, content: bytes) -> None:
        self._content, self._order = content, _BYTE_ORDERS[content[:4]]
        (version, name_tree, self._block_tree, self._compressed), _ = self._unpack(_HEADER, content)
        if version >= _END_MARK_SINCE and not content.endswith(MAGIC):
            raise ValueError("its end mark is missing")
        (width, total), root = self._unpack(_NAME_TREE, content, name_tree)
        listed = self._leaves(root, f"{width}s I I", f"{width}x Q")
        self.sequences: dict[int, tuple[str, int]] = {
            number: (name.rstrip(b"\0").decode(), length) for name, number, length in listed
        }
        lengths = dict(self.sequences.values())
        if len(lengths) < max(total, len(self.sequences)) or "" in lengths:
            raise ValueError("a sequence has no name of its own")
        if max(lengths.values(), default=0) > LAST_POSITION:
            raise ValueError(f"a sequence has over {LAST_POSITION:,} bases, the limit")
        self.sequences = {n: each for n, each in self.sequences.items() if each[1]}

    def blocks(self) -> Iterator[tuple[str, _Rows]]:
        """Each block's sequence and rows. A row that runs past its sequence is cut short."""
        (total,), root = self._unpack(_BLOCK_TREE, self._content, self._block_tree)
        places = dict(self._leaves(root, "16x Q Q", "16x Q"))
        if len(places) < total:
            raise ValueError("its index has lost blocks")
        for offset, size in places.items():
            block = self._content[offset : offset + min(size, 2 * _LARGEST_BLOCK)]
            number, (start, end, value) = self._rows(_inflate(block) if self._compressed else block)
            name, length = self.sequences.get(number, ("", 0))
            end = np.minimum(end, length)
            if (start >= end).any():
                raise ValueError("a row lies outside its sequence")
            yield name, (start.astype(np.int32), end.astype(np.int32), value.astype(np.float32))

    def _rows(self, block: bytes) -> tuple[int, _Rows]:
        (number, first, step, span, form, count), offset = self._unpack(_BLOCK, block)
        if form not in _FIELDS:
            raise ValueError("a block is of no known form")
        fields = [
            (name, self._order + ("f4" if name == "value" else "u4")) for name in _FIELDS[form]
        ]
        rows = np.frombuffer(block, fields, count, offset)
        start = rows["start"] if "start" in _FIELDS[form] else first + step * np.arange(count)
        end = rows["end"] if "end" in _FIELDS[form] else start + np.int64(span)
        return number, (start, end, rows["value"])

    def _leaves(self, root: int, leaf: str, branch: str) -> Iterator[tuple[Any, ...]]:
        """The items of a tree's leaves, in order. A `branch` item gives its child's offset."""
        pending, unread = [root], len(self._content)
        while pending:
            node = pending.pop()
            (is_leaf, count), offset = self._unpack(_NODE, self._content, node)
            items = []
            for _ in range(count):
                item, offset = self._unpack(leaf if is_leaf else branch, self._content, offset)
                items.append(item)
            if (unread := unread - (offset - node)) < 0:
                raise ValueError("an index leads back to itself")
            if is_leaf:
                yield from items
            else:
                pending += [child for (child,) in reversed(items)]

    def _unpack(self, fields: str, data: bytes, offset: int = 0) -> tuple[tuple[Any, ...], int]:
        """The fields at an offset, and the offset past them."""
        end = offset + struct.calcsize(self._order + fields)
        if end > len(data):
            raise ValueError("a part of it is missing")
        return struct.unpack_from(self._order + fields, data, offset), end


def _inflate(block: bytes) -> bytes:
    stream = zlib.decompressobj()
    content = stream.decompress(block, _LARGEST_BLOCK + 1)
    if not stream.eof:
        raise ValueError("a block has no end")
    return content
