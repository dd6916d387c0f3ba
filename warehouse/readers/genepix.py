"""GenePix results (.gpr) and their text exports, at any wavelengths."""

import re

from .grid import Grid, Row
from .scans import FULL_SCALE, Channel, Scan, SpotTable

WORST_GOOD_FLAG = -50  # "not found" is a faint spot; -75 is absent and -100 is bad
_FOREGROUND = re.compile(r"f(\d+)(?:median|mean)")
_RECORDS = {"scanner": "scanner", "pmtgain": "pmt_gain", "barcode": "barcode"}


def read_genepix(grid: Grid, probe_column: str | None) -> Scan | None:
    """The file's array, or None if it is no GenePix file. Declared counts are not trusted."""
    header = next((row for row in grid.head if len(row.filled) > 1 and _wavelengths(row)), None)
    if header is None:
        return None
    measures = {"flag": header.find("Flags", "Flag")}
    for wave in _wavelengths(header):
        measures |= {
            f"F{wave}": header.find(f"F{wave} Median", f"F{wave} Mean"),
            f"B{wave}": header.find(f"B{wave} Median", f"B{wave}", f"B{wave} Mean"),
            f"S{wave}": header.find(f"F{wave} % Sat."),
        }
    spots = SpotTable(grid, header, probe_column, measures)
    channels = {
        wave: Channel(
            foreground=spots[f"F{wave}"],
            background=spots[f"B{wave}"],
            flag=spots["flag"],
            is_bad=spots["flag"] < WORST_GOOD_FLAG,
            is_saturated=(spots[f"S{wave}"] >= 50) | (spots[f"F{wave}"] == FULL_SCALE),
        )
        for wave in _wavelengths(header)
    }
    return Scan("GenePix", spots.layout(), channels, _records(grid, header))


def _wavelengths(row: Row) -> list[str]:
    found = {match[1] for name in row.keys if (match := _FOREGROUND.fullmatch(name))}
    return sorted(found, key=int, reverse=True)


def _records(grid: Grid, header: Row) -> dict[str, str]:
    """The scan's settings that may explain a batch effect."""
    found = {}
    for row in grid.head[: grid.head.index(header)]:
        name, _, value = " ".join(" ".join(row.cells).split()).partition("=")
        if name.lower() in _RECORDS and value:
            found[_RECORDS[name.lower()]] = value
        elif name.lower() == "datetime" and re.match(r"\d{4}/\d\d/\d\d", value):
            found["scan_date"] = value[:10].replace("/", "-")
    return found
