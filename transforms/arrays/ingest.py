"""`ingest intensities`: scanner files go to `spots`, and matrices to `measurements`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ...warehouse.datasets import data_runs
from ...warehouse.ingest import ingest_data, one_by_one
from ...warehouse.intake import Batch
from ...warehouse.messages import UserError, file_error, note
from ...warehouse.readers.agilent import read_agilent
from ...warehouse.readers.file_names import sample_name
from ...warehouse.readers.foreground import read_foregrounds
from ...warehouse.readers.gal import ArrayList, is_gal, read_gal
from ...warehouse.readers.genepix import read_genepix
from ...warehouse.readers.geo import read_geo
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.matrix import Matrix, read_matrix
from ...warehouse.readers.numbers import MISSING
from ...warehouse.readers.scans import PLACE, Scan
from ...warehouse.readers.spot import read_spot
from ...warehouse.readers.table import Table
from ...warehouse.store import Warehouse
from .batches import Batches

KIND = "ingest-intensities"
LARGEST_LOG = 100  # no scanner's logarithms come near this


@dataclass(frozen=True, kw_only=True)
class IntensityOptions:
    marker: str
    samples_in: str | None
    scale: str | None
    probe_column: str | None
    descriptive: list[str] | None
    dates: str | None


def ingest_intensities(
    warehouse: Warehouse,
    dataset: str,
    paths: Sequence[Path],
    options: IntensityOptions,
    *,
    gal: Path | None,
    prefix: str,
    name: str | None,
) -> None:
    """Ingest arrays. A .gal file among `paths` counts as `gal`."""
    lists = sorted({path for path in paths if is_gal(path)} | ({gal} if gal else set()))
    scans = [path for path in paths if path not in lists]
    if len(lists) > 1 or not scans:
        raise UserError("Give one .gal file at a time, together with the scans that it describes.")
    listed = read_gal(lists[0], options.probe_column) if lists else None
    batches = Batches(options.marker)
    run = ingest_data(
        warehouse,
        kind=KIND,
        dataset=dataset,
        paths=scans,
        options=asdict(options),
        read=one_by_one(lambda path: _read(path, options, listed, batches)),
        companions=lists,
        prefix=prefix,
        name=name,
    )
    query = "SELECT count(DISTINCT layout) FROM arrays WHERE marker = $marker"
    if run:
        ((layouts,),) = warehouse.rows(query, data_runs(warehouse, dataset), marker=options.marker)
        if layouts > 1:
            note(f"The arrays have {layouts:,} layouts. `features` checks that their probes agree.")


def _read(
    path: Path, options: IntensityOptions, listed: ArrayList | None, batches: Batches
) -> Iterator[Batch]:
    grid, scan = Grid(path, "intensities"), None
    for scan in _scans(grid, None if listed else options.probe_column):
        if options.scale == "log":
            raise grid.error(None, "it holds raw intensities of spots. Leave out --scale.")
        sample = scan.sample or sample_name(path)
        if all(np.isnan(channel.foreground).all() for channel in scan.channels.values()):
            raise grid.error(None, f"{sample!r} has no foreground at all. Export it again.")
        layout = listed.name_spots(scan.layout, path) if listed else _named(scan.layout, path)
        yield batches.of_scan(replace(scan, layout=layout), sample)
    if scan is None:
        matrix, format_name = _matrix(grid, options)
        del grid
        scale = options.scale or _scale(matrix.values, format_name, path)
        yield from batches.of_matrix(matrix, format_name, scale)


def _scans(grid: Grid, probe_column: str | None) -> Iterator[Scan]:
    for read in (read_genepix, read_agilent, read_spot):
        if scan := read(grid, probe_column):
            return iter([scan])
    return read_foregrounds(grid, probe_column)


def _named(layout: pl.DataFrame, path: Path) -> pl.DataFrame:
    """The layout, with probes named by place if the file names none."""
    if (layout["probe"] != "").any():
        return layout
    places = [name for name in PLACE if name in layout.columns]
    if not places:
        raise file_error(path, None, "no column names its probes. Name one with --probe-column.")
    note(f"{path}: probes are named by their place, as no .gal file was given.")
    return layout.with_columns(probe=pl.concat_str(places, separator="-").fill_null(""))


def _matrix(grid: Grid, options: IntensityOptions) -> tuple[Matrix, str]:
    if series := read_geo(grid):
        return series, "GEO"
    if grid.head[0].keys[0].startswith("atf"):
        problem = "it has no column such as F635 Median. Export GenePix results, with intensities."
        raise grid.error(None, f"{problem} If it is an array list, give it as --gal.")
    matrix = read_matrix(
        Table(grid),
        samples_in=options.samples_in,
        missing=MISSING,
        descriptive=options.descriptive,
        dates=options.dates,
    )
    return matrix, "matrix"


def _scale(values: np.ndarray, format_name: str, path: Path) -> str:
    """The scale that the values show. GEO's small values are logs; a bare matrix's may not be."""
    low, high = np.nanmin(values), np.nanmax(values)
    span = f"its values run from {low:.4g} to {high:.4g}"
    if high > LARGEST_LOG or low < 0 or format_name == "GEO":
        is_skewed = high > 30 and high > -10 * low  # as after subtracting backgrounds
        if high > LARGEST_LOG or not is_skewed:
            scale = "linear" if high > LARGEST_LOG else "log"
            note(f"{path}: read on a {scale} scale, as {span}. --scale overrides that.")
            return scale
    is_whole = np.array_equal(values, np.round(values), equal_nan=True)
    guess = "log" if 2 < high <= 25 and not is_whole else "linear"
    problem = f"the matrix does not say if it holds logarithms. --scale {guess} looks right"
    raise file_error(path, None, f"{problem}, as {span}.")
