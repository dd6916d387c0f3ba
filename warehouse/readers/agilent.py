"""Agilent Feature Extraction text files, of one or two colours."""

from .grid import Grid
from .scans import Channel, Scan, SpotTable

_COLOURS = {"red": "r", "green": "g"}  # and the letter that starts the names of their columns
_SIGNALS = ("MedianSignal", "MeanSignal", "ProcessedSignal")
_MARKS = ("IsFeatNonUnifOL", "IsFeatPopnOL", "IsSaturated")


def read_agilent(grid: Grid, probe_column: str | None) -> Scan | None:
    """The file's array, or None if it is no Feature Extraction file."""
    header = grid.header_with([c + signal for c in _COLOURS.values() for signal in _SIGNALS])
    if header is None:
        return None
    measures = {"manual": header.find("IsManualFlag")}
    for c in _COLOURS.values():
        measures |= {c + mark: header.find(c + mark) for mark in _MARKS}
        measures[f"{c}F"] = header.find(*(c + signal for signal in _SIGNALS))
        is_processed = measures[f"{c}F"] == header.find(f"{c}ProcessedSignal")
        if not is_processed:  # a processed signal has lost its background already
            measures[f"{c}B"] = header.find(f"{c}BGMedianSignal", f"{c}BGMeanSignal")
    names = ["GeneName", "SystematicName"]
    spots = SpotTable(grid, header, probe_column, measures, ids=["ProbeName"], names=names)
    channels = {
        colour: _channel(spots, c)
        for colour, c in _COLOURS.items()
        if measures[f"{c}F"] is not None
    }
    return Scan(grid.path, "Agilent", spots.layout(), channels)


def _channel(spots: SpotTable, c: str) -> Channel:
    is_bad = (
        (spots["manual"] > 0) | (spots[f"{c}IsFeatNonUnifOL"] > 0) | (spots[f"{c}IsFeatPopnOL"] > 0)
    )
    return Channel(
        foreground=spots[f"{c}F"],
        background=spots[f"{c}B"],
        flag=is_bad.astype(float),
        is_bad=is_bad,
        is_saturated=spots[f"{c}IsSaturated"] > 0,
    )
