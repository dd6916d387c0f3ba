"""GenePix array lists (.gal), which say what was printed at each place of a slide."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..messages import file_error
from .grid import Grid
from .matrix import refuse_repeats
from .scans import PLACE, SpotTable


@dataclass(frozen=True)
class ArrayList:
    path: Path
    layout: pl.DataFrame  # as `Scan.layout`

    def name_spots(self, layout: pl.DataFrame, scan: Path) -> pl.DataFrame:
        """A scan's layout with this list's probes. Each of its spots must be listed."""
        if not set(PLACE) <= set(layout.columns):
            problem = f"it has no block, row and column to look up in {self.path}. Leave that out."
            raise file_error(scan, None, problem)
        named = layout.select(*PLACE, marked="is_control").join(
            self.layout, on=PLACE, how="left", maintain_order="left"
        )
        for place in named.filter(pl.col("probe").is_null()).select(PLACE).head(1).iter_rows():
            problem = f"{self.path} lists no spot at block, row and column {place}."
            raise file_error(scan, None, f"{problem} Give the .gal file of this slide.")
        return named.with_columns(pl.col("is_control") | pl.col("marked")).drop("marked")


def is_gal(path: Path) -> bool:
    return ".gal" in [suffix.lower() for suffix in path.suffixes[-2:]]


def read_gal(path: Path, probe_column: str | None) -> ArrayList:
    grid = Grid(path, "intensities")
    header = grid.header_with(["Block"], ["Row"], ["Column"], ["ID", "Name"])
    if header is None:
        raise grid.error(None, "no row names Block, Row, Column and ID. Give a GenePix array list.")
    spots = SpotTable(grid, header, probe_column, {})
    layout = spots.layout()
    refuse_repeats(spots.table, [str(place) for place in layout.select(PLACE).rows()], "place")
    return ArrayList(path, layout)
