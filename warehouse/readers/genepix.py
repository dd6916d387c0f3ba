"""GenePix results (.gpr) and their text exports, at any wavelengths."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from .grid import Grid, Row
from .scans import FULL_SCALE, Channel, Scan, SpotTable
from .text import decode, read_bytes

WORST_GOOD_FLAG = -50  # "not found" is a faint spot; -75 is absent and -100 is bad
_SATURATED_PERCENT = 50  # of a spot's pixels
_MOST_BYTES_TOGETHER = 1 << 27  # once unpacked
_FOREGROUND = re.compile(r"f(\d+)(?:median|mean)")
_RECORDS = {"scanner": "scanner", "pmtgain": "pmt_gain", "barcode": "barcode"}
_AS_SCANNED = re.compile(rb'ATF\b(.*\n){1,200}?"?Block"?\t.*\n')  # down to the header
_LINE_END = ord("\n")


def read_genepix(grid: Grid, probe_column: str | None, *, if_whole: bool = False) -> Scan | None:
    """The file's array, or None if it is no GenePix file. Declared counts are not trusted.

    With `if_whole`, None too unless its measures are plain whole numbers.
    """
    header = next((row for row in grid.head if len(row.filled) > 1 and _wavelengths(row)), None)
    if header is None:
        return None
    waves, measures = _wavelengths(header), {"flag": header.find("Flags", "Flag")}
    for wave in waves:
        measures |= {
            f"F{wave}": header.find(f"F{wave} Median", f"F{wave} Mean"),
            f"B{wave}": header.find(f"B{wave} Median", f"B{wave}", f"B{wave} Mean"),
            f"S{wave}": header.find(f"F{wave} % Sat."),
        }
    spots = SpotTable(grid, header, probe_column, measures)
    if if_whole and not spots.has_whole_numbers():
        return None
    channels = {wave: _channel(spots, wave) for wave in waves}
    settings = _settings(grid.head[: grid.head.index(header)])
    return Scan(grid.path, "GenePix", spots.layout(), channels, settings)


def read_genepix_together(paths: Sequence[Path], probe_column: str | None) -> list[Scan] | None:
    """Each file's array, from one table of all their spots, which spares the work on each header.

    None unless the files are as GenePix saves them: one header for all, then a spot a line,
    in whole numbers, since only a file's own cells may settle its decimal mark.
    An error may name the wrong file and line, which reading the files one by one puts right.
    """
    text, shared, records, edges = io.BytesIO(), b"", [], [0]
    for path in paths:
        if not (parts := _as_scanned(path, read_bytes(path))):
            return None
        above, header, body = parts
        if not shared:
            text.write((shared := header) + b"\n")
        if header != shared or text.tell() + len(body) > _MOST_BYTES_TOGETHER:
            return None
        text.write(body.data)
        records.append(above)
        edges.append(edges[-1] + int(np.count_nonzero(body == _LINE_END)))
    grid = Grid(paths[0], text=text.getvalue())
    whole = read_genepix(grid, probe_column, if_whole=True)
    if whole is None or whole.layout.height != edges[-1]:
        return None
    return [
        replace(whole.part(slice(*spots)), path=path, attributes=_settings(grid.rows(above, "\t")))
        for path, spots, above in zip(paths, pairwise(edges), records, strict=True)
    ]


def _as_scanned(path: Path, content: bytes) -> tuple[bytes, bytes, np.ndarray] | None:
    """A file's records, its header, and the bytes of its spots, if those are whole lines of ASCII.

    They then need no decoding, as the table reader takes Windows' line ends too.
    """
    if not (head := _AS_SCANNED.match(content)):
        return None
    body = np.frombuffer(content, np.uint8, offset=head.end())
    is_ascii = body.size and body.view(np.int8).min() > 0  # with no NUL
    if not is_ascii or body[-1] != _LINE_END:
        return None
    records, header, _ = decode(path, head[0]).rsplit(b"\n", 2)
    return records, header, body


def _wavelengths(row: Row) -> list[str]:
    """The wavelengths that have a foreground column, reddest first."""
    found = {match[1] for name in row.keys if (match := _FOREGROUND.fullmatch(name))}
    return sorted(found, key=int, reverse=True)


def _channel(spots: SpotTable, wave: str) -> Channel:
    foreground = spots[f"F{wave}"]
    return Channel(
        foreground=foreground,
        background=spots[f"B{wave}"],
        flag=spots["flag"],
        is_bad=spots["flag"] < WORST_GOOD_FLAG,
        is_saturated=(spots[f"S{wave}"] >= _SATURATED_PERCENT) | (foreground == FULL_SCALE),
    )


def _settings(records: Iterable[Row]) -> dict[str, str]:
    """Those of the scan's settings above the header that may explain a batch effect."""
    found = {}
    for row in records:
        name, _, value = " ".join(" ".join(row.cells).split()).partition("=")
        if name.lower() in _RECORDS and value:
            found[_RECORDS[name.lower()]] = value
        elif name.lower() == "datetime" and re.match(r"\d{4}/\d\d/\d\d", value):
            found["scan_date"] = value[:10].replace("/", "-")
    return found
