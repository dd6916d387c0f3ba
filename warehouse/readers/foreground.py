"""Plain tables of foregrounds and backgrounds: one array a file, or many under a sample column."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from .genepix import WORST_GOOD_FLAG
from .grid import Grid, Row
from .matrix import SAMPLE_NAMES
from .numbers import MISSING
from .scans import FULL_SCALE, Channel, Scan, SpotTable
from .table import Table

_IDS = ("probe", "probe id", "id", "id ref", "probe name", "oligo", "feature", "name", "spot")
_FOREGROUNDS = ("foreground", "fg", "foreground median", "fg median", "foreground mean", "fg mean")
_SIGNALS = (*_FOREGROUNDS, "signal", "signal median", "signal mean", "intensity")
_BACKGROUNDS = (
    *("background", "bg", "bkg", "background median", "bg median"),
    *("background mean", "bg mean"),
)
_GOOD = 100
_FLAG_WORDS = {
    **dict.fromkeys((*MISSING, "ok", "good", "false", "no"), 0),
    **dict.fromkeys(("bad", "true", "yes", "flagged"), 1),
    "not found": WORST_GOOD_FLAG,
}
_ONLY_CHANNEL = "1"
_RED = ("red", "r", "cy5", "635")


def read_foregrounds(grid: Grid, probe_column: str | None) -> Iterator[Scan]:
    """The table's arrays; none if it is no such table."""
    ids = [probe_column] if probe_column else _IDS
    header = (
        grid.header_with(_FOREGROUNDS)
        or grid.header_with(ids, ["Rf"], ["Gf"])
        or grid.header_with(ids, _SIGNALS, _BACKGROUNDS)
    )
    if header is None:
        return
    pairs = _channel_columns(header)
    sample, channel = header.find(*SAMPLE_NAMES, "array", "slide"), header.find("channel", "dye")
    flag = header.find("flag", "flags")
    spots = SpotTable(
        grid,
        header,
        ids=_IDS,
        names=["name", "gene"],
        probe_column=probe_column,
        places=[header.find("block"), header.find("row"), header.find("column", "col")],
        measures={f"{kind}{name}": pair[kind] for name, pair in pairs.items() for kind in (0, 1)},
        texts=[sample, channel, flag],
    )
    flags = spots["no flag"] if flag is None else _flags(spots.table, flag)
    is_bad = (flags < WORST_GOOD_FLAG) | ((flags > 0) & (flags != _GOOD))
    channels = {
        name: Channel(
            spots[f"0{name}"], spots[f"1{name}"], flags, is_bad, spots[f"0{name}"] == FULL_SCALE
        )
        for name in pairs
    }
    yield from _split(spots.table, Scan("table", spots.layout(), channels), sample, channel)


def _channel_columns(header: Row) -> dict[str, tuple[int | None, int | None]]:
    """Foreground and background columns by channel. Two colours go by limma's names."""
    if (only := header.find(*_SIGNALS)) is not None:
        return {_ONLY_CHANNEL: (only, header.find(*_BACKGROUNDS))}
    return {
        "red": (header.find("Rf"), header.find("Rb")),
        "green": (header.find("Gf"), header.find("Gb")),
    }


def _flags(table: Table, column: int) -> np.ndarray:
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
        parts.sort(
            key=lambda part: (str(part["channel"][0]).lower() not in _RED, part["channel"][0])
        )
        layout, channels = whole.layout[parts[0]["row"]], {}
        for part in parts:
            rows = part["row"].to_numpy()
            if not whole.layout["probe"].gather(rows).equals(layout["probe"]):
                problem = "this channel lists other probes than the first. Sort both alike."
                raise table.error(rows[0], problem)
            for name, values in whole.channels.items():
                label = part["channel"][0] if name == _ONLY_CHANNEL else None
                channels[label or name] = Channel(*(v[rows] for v in vars(values).values()))
        yield Scan(whole.format, layout, channels, sample=array["sample"][0])
