"""`ingest intensities`: scanner files go to `spots`, and matrices to `measurements`."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ...warehouse.datasets import data_runs
from ...warehouse.ingest import Batch, ingest_data
from ...warehouse.messages import UserError, file_error, note
from ...warehouse.readers.agilent import read_agilent
from ...warehouse.readers.foreground import read_foregrounds
from ...warehouse.readers.gal import ArrayList, is_gal, read_gal
from ...warehouse.readers.genepix import read_genepix
from ...warehouse.readers.geo import read_geo
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.matrix import Matrix, read_matrix
from ...warehouse.readers.numbers import MISSING
from ...warehouse.readers.peaks import sample_name
from ...warehouse.readers.scans import PLACE, Scan
from ...warehouse.readers.spot import read_spot
from ...warehouse.readers.table import Table
from ...warehouse.store import Warehouse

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
    lists = list(dict.fromkeys([*([gal] if gal else []), *filter(is_gal, paths)]))
    scans = [path for path in paths if path not in lists]
    if len(lists) > 1 or not scans:
        raise UserError("Give one .gal file at a time, together with the scans that it describes.")
    listed = read_gal(lists[0], options.probe_column) if lists else None
    run = ingest_data(
        warehouse,
        kind=KIND,
        dataset=dataset,
        paths=scans,
        options=asdict(options),
        read=lambda path: _read(path, options, listed),
        companions=lists,
        prefix=prefix,
        name=name,
    )
    query = "SELECT count(DISTINCT layout) FROM arrays WHERE marker = $marker"
    if run:
        ((layouts,),) = warehouse.rows(query, data_runs(warehouse, dataset), marker=options.marker)
        if layouts > 1:
            note(f"The arrays have {layouts:,} layouts. `features` checks that their probes agree.")


def _read(path: Path, options: IntensityOptions, listed: ArrayList | None) -> Iterator[Batch]:
    grid, batches = Grid(path, "intensities"), 0
    for scan in _scans(grid, None if listed else options.probe_column):
        if options.scale == "log":
            raise grid.error(None, "it holds raw intensities of spots. Leave out --scale.")
        layout = listed.name_spots(scan.layout, path) if listed else _named(scan.layout, path)
        batches += 1
        yield _scan_batch(replace(scan, layout=layout), path, options.marker)
    if not batches:
        matrix, format_name = _matrix(grid, options)
        del grid
        yield from _matrix_batches(matrix, format_name, path, options)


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


def _scan_batch(scan: Scan, path: Path, marker: str) -> Batch:
    sample = scan.sample or sample_name(path)
    channels = scan.channels.values()
    intensities = np.array([(channel.foreground, channel.background) for channel in channels])
    if np.isnan(intensities[:, 0]).all():
        raise file_error(path, None, f"{sample!r} has no foreground at all. Export it again.")
    keys = {"sample": [sample], "marker": [marker]}
    array = {
        "format": scan.format,
        "scale": "linear",
        "layout": _digest(scan.layout.select("probe", "name", "is_control")),
        "spots": scan.layout.height,
        "channels": ",".join(name.replace(",", " ") for name in scan.channels),
        "has_background": not np.isnan(intensities[:, 1]).all(),
        "least_intensity": intensities[intensities > 0].min(initial=np.finfo(float).max),
        "flagged_share": np.any([channel.is_bad for channel in channels], axis=0).mean(),
        "saturated_share": np.any([channel.is_saturated for channel in channels], axis=0).mean(),
    }
    attributes = {"attribute": [*scan.attributes], "value": [*scan.attributes.values()]}
    return Batch(
        pl.DataFrame(keys),
        {"spots": _spots(scan, sample, marker), "arrays": pl.DataFrame(keys | array)},
        pl.DataFrame({"sample": sample, **attributes}) if scan.attributes else None,
    )


def _spots(scan: Scan, sample: str, marker: str) -> pl.DataFrame:
    frames = [
        scan.layout.hstack(pl.DataFrame(vars(channel), nan_to_null=True)).with_columns(
            pl.col("flag").cast(pl.Int32, strict=False),
            sample=pl.lit(sample, pl.Enum([sample])),
            marker=pl.lit(marker, pl.Enum([marker])),
            channel=pl.lit(name, pl.Enum([*scan.channels])),
            position=pl.int_range(pl.len(), dtype=pl.Int32),
        )
        for name, channel in scan.channels.items()
    ]
    return pl.concat(frames)


def _digest(layout: pl.DataFrame) -> str:
    return hashlib.sha256(layout.write_csv().encode()).hexdigest()[:16]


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


def _matrix_batches(
    matrix: Matrix, format_name: str, path: Path, options: IntensityOptions
) -> Iterator[Batch]:
    described = {
        "format": pl.lit(format_name),
        "scale": pl.lit(options.scale or _scale(matrix.values, format_name, path)),
        "layout": pl.lit(_digest(pl.DataFrame({"probe": matrix.features}))),
        "spots": len(matrix.features),
        "has_background": False,
    }
    for part in matrix.parts():
        samples = pl.DataFrame({"sample": part.samples, "marker": options.marker})
        yield Batch(
            samples,
            {
                "measurements": part.long(options.marker),
                "arrays": samples.with_columns(**described),
            },
            matrix.attributes.join(samples, on="sample", how="semi"),
        )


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
