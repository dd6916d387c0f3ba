"""Profiles as bedGraph."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from .bed import safe_names, write_rows

_VALUE = pl.Decimal(scale=4)  # which is written three times as fast as a rounded float


def write_bedgraphs(
    paths: Mapping[str, Path], probes: pl.DataFrame, lengths: Mapping[str, int]
) -> None:
    """Write a column of `probes` to each path. They have sequence, start_pos and end_pos, in order.

    A probe ends where the next one starts, if that is sooner, and never past its sequence.
    """
    runs = probes["sequence"].rle().struct.unnest()
    start, end = probes["start_pos"].to_numpy() - 1, probes["end_pos"].to_numpy()
    limit = np.append(start[1:], 0)
    limit[runs["len"].cum_sum() - 1] = [lengths[name] for name in runs["value"]]
    spans = {
        "sequence": safe_names(probes["sequence"]),
        "start": start,
        "end": np.minimum(end, limit),
    }
    for column, path in paths.items():
        rows = pl.DataFrame(spans).with_columns(probes[column].cast(_VALUE))
        write_rows(path, rows.drop_nulls(column))
