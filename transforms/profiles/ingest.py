"""`ingest profiles`: peak tables and abundance matrices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl

from ...warehouse.ingest import Batch
from ...warehouse.messages import note, some
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.matrix import read_matrix
from ...warehouse.readers.peaks import DEFAULT_MARKER, read_peaks
from ...warehouse.readers.table import Table


@dataclass(frozen=True, kw_only=True)
class ProfileOptions:
    marker: str | None
    samples_in: str | None
    descriptive: list[str] | None
    dates: str | None


def read_profiles(path: Path, options: ProfileOptions) -> Iterator[Batch]:
    grid = Grid(path, "profiles")
    yield read_peaks(grid, options.marker) or _abundances(grid, options)


def _abundances(grid: Grid, options: ProfileOptions) -> Batch:
    """A matrix in which a blank cell is zero, and a sample that is all blank was never run."""
    matrix = read_matrix(
        Table(grid),
        samples_in=options.samples_in,
        missing=[""],
        descriptive=options.descriptive,
        numbered=True,
        dates=options.dates,
    )
    for row, column in np.argwhere(matrix.values < 0)[:1]:
        raise grid.error(
            None,
            f"{matrix.features[column]!r} is negative in sample {matrix.samples[row]!r}, so this is "
            "no abundance. List it in --attributes, or use `ingest intensities` for log values.",
        )
    was_run = ~np.isnan(matrix.values).all(axis=1)
    if not was_run.all():
        note(f"{grid.path}: all blank, so never run: {some(compress(matrix.samples, ~was_run))}.")
    samples = list(compress(matrix.samples, was_run))
    matrix = replace(
        matrix, samples=samples, values=np.nan_to_num(matrix.values[was_run], copy=False)
    )
    marker = options.marker or DEFAULT_MARKER
    return Batch(
        pl.DataFrame({"sample": samples, "marker": marker}),
        {"measurements": matrix.long(marker)},
        matrix.attributes.filter(pl.col("sample").is_in(samples)),
    )
