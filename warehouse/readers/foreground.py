"""Plain tables of foregrounds and backgrounds.

A table holds one array, or many: under a sample column, or as a pair of columns each.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from .genepix import WORST_GOOD_FLAG
from .grid import Grid, Row, key
from .matrix_layout import SAMPLE_NAMES
from .numbers import MISSING
from .scans import FULL_SCALE, Channel, Scan, SpotTable
from .table import Table

_IDS = ("probe", "probe id", "id", "id ref", "probe name", "oligo", "feature", "name", "spot")
# A word of a column's name, with any "median", "mean" or "intensity" beside it.
_WORD = (
    r"(?i)(?:^|[\W_]+)(?:median\W?|mean\W?)?(?:{})(?:[\W_]?(?:median|mean|intensity))?(?![^\W_])"
)
_FOREGROUND = re.compile(_WORD.format("foreground|fg|signal|intensity"))
_BACKGROUND = re.compile(_WORD.format("background|bg|bkg|bkgd"))
_LIMMA = {"rf": "red fg", "rb": "red bg", "gf": "green fg", "gb": "green bg"}  # its names
_RED, _GREEN = ("red", "r", "cy5", "635", "ch2"), ("green", "g", "cy3", "532", "ch1")
_ONLY_CHANNEL = "1"
_GOOD_FLAG = 100  # GenePix's; any other flag above zero marks a bad spot
_FLAG_WORDS = {
    **dict.fromkeys((*MISSING, "ok", "good", "false", "no"), 0),
    **dict.fromkeys(("bad", "true", "yes", "flagged"), 1),
    "not found": WORST_GOOD_FLAG,
}

Pairs = dict[str, tuple[int, int | None]]  # foreground and background columns, by their shared name


def read_foregrounds(grid: Grid, probe_column: str | None) -> Iterator[Scan]:
    """The table's arrays; none if it is no such table."""
    found = next(filter(_pairs, grid.head), None)
    header = found and grid.header_with(*([cell] for cell in found.cells if key(cell)))
    if header is None:
        return
    pairs, flag = _pairs(header), header.find("flag", "flags")
    sample, channel = header.find(*SAMPLE_NAMES, "array", "slide"), header.find("channel", "dye")
    if len(pairs) > 1 and (channel is not None or (sample is not None and not _colours(pairs))):
        problem = "it has a sample or channel column, and several foregrounds. Keep one of them."
        raise grid.error(header.line, problem)
    measures = {}
    for name, (foreground, background) in pairs.items():
        measures |= {f"F{name}": foreground, f"B{name}": background}
    spots = SpotTable(grid, header, probe_column, measures, ids=_IDS, texts=[sample, channel, flag])
    measured = _channels(spots, sorted(pairs, key=_redness), flag)
    whole = Scan(grid.path, "table", spots.layout(), measured)
    if len(pairs) == 1 or _colours(pairs):
        yield from _split(spots.table, whole, sample, channel)
    else:
        yield from (replace(whole, channels={_ONLY_CHANNEL: measured[n]}, name=n) for n in pairs)


def _channels(spots: SpotTable, names: list[str], flag: int | None) -> dict[str, Channel]:
    """What each pair of columns measured."""
    flags = np.full(spots.table.height, np.nan) if flag is None else _flags(spots.table, flag)
    is_bad = (flags < WORST_GOOD_FLAG) | ((flags > 0) & (flags != _GOOD_FLAG))
    return {
        name or _ONLY_CHANNEL: Channel(
            foreground=spots[f"F{name}"],
            background=spots[f"B{name}"],
            flag=flags,
            is_bad=is_bad,
            is_saturated=spots[f"F{name}"] == FULL_SCALE,
        )
        for name in names
    }


def _pairs(row: Row) -> Pairs:
    """The row's pairs of columns, if it is a header.

    Unless spelled out, a foreground needs its background to be told from a matrix's column.
    """
    if not re.search(r"(?i)ground|[fb]k?g|\brf\b", "\t".join(row.cells)):  # quick on wide matrices
        return {}
    names = [_LIMMA.get(cell.lower(), cell) for cell in row.cells]
    backgrounds = _named(names, _BACKGROUND)
    foregrounds = _named(
        [name if not _BACKGROUND.search(name) else "" for name in names], _FOREGROUND
    )
    if "" in foregrounds and ("" in backgrounds or "foreground" in row.keys[foregrounds[""]]):
        return {"": (foregrounds[""], backgrounds.get(""))} if len(row.filled) > 1 else {}
    return {
        name: (at, backgrounds[name]) for name, at in foregrounds.items() if name in backgrounds
    }


def _named(names: list[str], word: re.Pattern[str]) -> dict[str, int]:
    """The columns that have the word, by the rest of their name. A median outranks a mean."""
    having = [column for column, name in enumerate(names) if word.search(name)]
    found: dict[str, int] = {}
    for column in sorted(having, key=lambda column: "mean" in names[column].lower()):
        found.setdefault(word.sub("", names[column], count=1).strip(" _.-()"), column)
    return found


def _colours(pairs: Pairs) -> bool:
    return all(key(name) in _RED + _GREEN for name in pairs)


def _redness(channel: str | None) -> tuple[bool, bool, str]:
    """Sorts red before green, and other names between them."""
    name = key(channel or "")
    return name not in _RED, name in _GREEN, name


def _flags(table: Table, column: int) -> np.ndarray:
    """A column of flags as numbers, whether it holds those or words."""
    cells = table.text(column).str.to_lowercase().fill_null("")
    table.rewrite(column, cells.replace({word: str(n) for word, n in _FLAG_WORDS.items()}))
    return table.numbers([column])[:, 0]


def _split(table: Table, whole: Scan, sample: int | None, channel: int | None) -> Iterator[Scan]:
    """One scan for each value of the sample column, with a channel for each of the other's."""
    keys = pl.DataFrame({"row": np.arange(table.height)}).with_columns(
        sample=None if sample is None else table.text(sample, required=True),
        channel=None if channel is None else table.text(channel, required=True),
    )
    for array in [keys] if sample is None else keys.partition_by("sample"):
        parts = [array] if channel is None else array.partition_by("channel")
        parts.sort(key=lambda part: _redness(part["channel"][0]))
        layout, channels = whole.layout[parts[0]["row"]], {}
        for part in parts:
            rows = part["row"].to_numpy()
            if not whole.layout["probe"].gather(rows).equals(layout["probe"]):
                problem = "this channel lists other probes than the first. Sort both alike."
                raise table.error(rows[0], problem)
            for name, values in whole.channels.items():
                channels[(part["channel"][0] or name).replace(",", " ")] = values.part(rows)
        yield replace(whole, layout=layout, channels=channels, name=array["sample"][0])
