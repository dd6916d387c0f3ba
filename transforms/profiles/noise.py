"""Filters on a frame of peaks with `row` (the profile) and `signal`."""

import polars as pl

SHARE = pl.col("signal") / pl.col("signal").sum().over("row")


def above_noise(peaks: pl.DataFrame, sigmas: float) -> pl.DataFrame:
    """Abdo's filter: peaks over `sigmas` times the root mean square of the rest, in rounds."""
    rest, real = peaks.with_row_index("order"), []
    while rest.height:
        is_real = pl.col("signal") > sigmas * (pl.col("signal") ** 2).mean().over("row").sqrt()
        marked = rest.with_columns(is_real=is_real)
        real.append(marked.filter("is_real").drop("is_real"))
        unsettled = pl.col("is_real").any().over("row")
        rest = marked.filter(unsettled & ~pl.col("is_real")).drop("is_real")
    return pl.concat(real).sort("order").drop("order") if real else peaks
