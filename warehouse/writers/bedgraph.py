"""A profile as bedGraph."""

from pathlib import Path

import polars as pl

from .bed import write_rows


def write_bedgraph(path: Path, rows: pl.DataFrame) -> None:
    """`rows` has sequence, start_pos, end_pos and value, in order and without overlaps."""
    stated = rows.drop_nulls("value")
    write_rows(path, stated.select("sequence", pl.col("start_pos") - 1, "end_pos", "value"))
