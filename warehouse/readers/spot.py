"""Files of CSIRO's Spot: mean foregrounds and morphological backgrounds, placed on a grid."""

import numpy as np
import polars as pl

from .grid import Grid
from .scans import FULL_SCALE, Channel, Scan, SpotTable

_COLOURS = {"red": "R", "green": "G"}
_PLACES = ("grid.r", "grid.c", "spot.r", "spot.c")


def read_spot(grid: Grid, probe_column: str | None) -> Scan | None:
    """The file's array, or None if it is no Spot file. A .gal file names its probes."""
    header = grid.header_with(["Gmean"], ["Rmean"], *([name] for name in _PLACES))
    if header is None:
        return None
    measures = {name: header.find(name) for name in ("grid.r", "grid.c", "badspot")}
    for c in _COLOURS.values():
        measures[f"{c}F"] = header.find(f"{c}mean")
        measures[f"{c}B"] = header.find(f"morph{c}", f"bg{c}med")
        measures[f"{c}median"] = header.find(f"{c}median")
    spots = SpotTable(grid, header, probe_column, measures, places=[[], ["spot.r"], ["spot.c"]])
    channels = {
        colour: Channel(
            foreground=spots[f"{c}F"],
            background=spots[f"{c}B"],
            flag=spots["badspot"],
            is_bad=spots["badspot"] > 0,
            is_saturated=spots[f"{c}median"] == FULL_SCALE,
        )
        for colour, c in _COLOURS.items()
    }
    blocks_across = np.fmax.reduce(spots["grid.c"])
    block = (spots["grid.r"] - 1) * blocks_across + spots["grid.c"]
    layout = spots.layout().with_columns(block=pl.Series(block).cast(pl.Int32, strict=False))
    return Scan(grid.path, "Spot", layout, channels)
