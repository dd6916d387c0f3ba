"""Transcripts as BED."""

import re
from pathlib import Path

import polars as pl

from .gff import percent_encoded

_BREAKS_A_LINE = re.compile(r"[\s\x00-\x1f\x7f]|^[#=+@\"-]|^t(?=rack$)|^b(?=rowser$)")
_COLORS = {
    "operon": "0,114,178",
    "single gene": "86,180,233",
    "novel": "0,158,115",
    "antisense": "213,94,0",
    "small RNA": "204,121,167",
}


def safe_names(names: pl.Series) -> pl.Series:
    """Sequence names that can open a line of BED or bedGraph."""
    return names.replace({name: percent_encoded(name, _BREAKS_A_LINE) for name in names.unique()})


def write_rows(path: Path, rows: pl.DataFrame) -> None:
    with path.open("wb") as file:
        rows.write_csv(file, separator="\t", include_header=False, quote_style="never")


def write_bed(path: Path, transcripts: pl.DataFrame) -> None:
    """BED9, thick from the first gene to the last. A transcript across the origin is two rows."""
    start, end, length = pl.col("start_pos") - 1, pl.col("end_pos"), pl.col("length")
    left = pl.when(pl.col("strand") == "-").then("utr3").otherwise("utr5")
    right = pl.when(pl.col("strand") == "-").then("utr5").otherwise("utr3")
    thick_start, thick_end = (start + left).fill_null(start), (end - right).fill_null(start)

    def part(offset: pl.Expr) -> pl.DataFrame:
        first, last = (start - offset).clip(0, length), (end - offset).clip(0, length)
        return transcripts.select(
            "sequence",
            first.alias("first"),
            last.alias("last"),
            "transcript",
            pl.lit(0).alias("score"),
            "strand",
            (thick_start - offset).clip(first, last).alias("thick_start"),
            (thick_end - offset).clip(first, last).alias("thick_end"),
            pl.col("type").replace(_COLORS),
        )

    rows = pl.concat([part(length * 0), part(length)]).filter(pl.col("first") < pl.col("last"))
    rows = rows.sort("sequence", "first", "last", "transcript")
    write_rows(path, rows.with_columns(safe_names(rows["sequence"])))
