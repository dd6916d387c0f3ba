"""`ingest profiles`: raw traces, peak tables and abundance matrices."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl

from ...warehouse.ingest import ingest_data
from ...warehouse.intake import Batch
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.readers import abif
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.matrix import read_matrix
from ...warehouse.readers.matrix_layout import matrix_table
from ...warehouse.readers.peak_layouts import peak_rows
from ...warehouse.readers.peaks import DEFAULT_MARKER, name_markers, sample_peaks
from ...warehouse.readers.spreadsheet import is_workbook
from ...warehouse.readers.text import decode, read_bytes, uncompressed_name
from ...warehouse.store import Warehouse
from ..traces import standards
from ..traces.sizing import size_trace
from ..traces.standards import Standard


@dataclass(frozen=True, kw_only=True)
class ProfileOptions:
    marker: str | None
    samples_in: str | None
    descriptive: list[str] | None
    dates: str | None
    dyes: list[str] | None
    ladder: str | None
    sample_columns: list[str] | None


def ingest_profiles(
    warehouse: Warehouse,
    dataset: str,
    paths: list[Path],
    options: ProfileOptions,
    *,
    prefix: str,
    name: str | None,
) -> None:
    if options.marker is not None and not options.marker.strip():
        raise UserError("--marker is empty. Name the region or enzyme, or leave it out.")
    standard = standards.from_option(options.ladder) if options.ladder else None
    unsized = []

    def read(group: list[Path]) -> Iterator[Batch]:
        tables = []
        for path in group:
            source = _opened(path)
            if isinstance(source, abif.Trace):
                yield (batch := _trace(path, source, standard, options))
                if batch.samples.is_empty():
                    unsized.append(path)
            elif (rows := peak_rows(source, options.sample_columns)) is not None:
                tables.append(rows)
            else:
                yield from _abundances(source, options)
            del source  # its text may be large
        yield from sample_peaks(tables, options.marker, options.dyes)

    run = ingest_data(
        warehouse,
        kind="ingest-profiles",
        dataset=dataset,
        paths=paths,
        options=asdict(options),
        read=read,
        prefix=prefix,
        name=name,
    )
    if unsized and not run:
        raise UserError(
            f"Could not size {some(unsized)}. If the size standard is another, give its name or "
            "its sizes in --ladder; otherwise run the sample again."
        )


def _opened(path: Path) -> abif.Trace | Grid:
    content = None if is_workbook(path) else read_bytes(path)
    if content and content.startswith(abif.MAGIC):
        return abif.read_trace(path, content)
    return Grid(path, text=content and decode(path, content, "profiles"))


def _trace(
    path: Path, trace: abif.Trace, standard: Standard | None, options: ProfileOptions
) -> Batch:
    sized, sample = size_trace(trace, standard), uncompressed_name(path)
    quality = {"trace_quality": pl.DataFrame([sized.quality | {"sample": sample}])}
    if not sized.dyes:
        note(f"{path}: not sized, as {sized.quality['problem']}.")
        nothing = pl.DataFrame(schema=dict.fromkeys(["sample", "marker", "path"], pl.String))
        return Batch(nothing, {"peaks": nothing.drop("path")} | quality)
    if saturated := sized.quality["saturated_peaks"]:
        note(f"{path}: {count(saturated, 'peak')} saturated the detector.")
    source = {"path": pl.lit(str(path)), "sample": pl.lit(sample), "marker": None}
    dyes = pl.DataFrame({"dye": sized.dyes, "sized": True}).with_columns(**source)
    batch = name_markers(dyes, sized.peaks.with_columns(**source), options.marker, options.dyes)
    described = {"attribute": [*trace.attributes], "value": [*trace.attributes.values()]}
    attributes = pl.DataFrame(described).with_columns(sample=pl.lit(sample))
    return Batch(batch.samples, {**batch.tables, **quality}, attributes)


def _abundances(grid: Grid, options: ProfileOptions) -> Iterator[Batch]:
    """A matrix in which a blank cell is zero, and a sample that is all blank was never run."""
    matrix = read_matrix(
        matrix_table(grid),
        samples_in=options.samples_in,
        missing=[""],
        descriptive=options.descriptive,
        abundances=True,
        dates=options.dates,
    )
    for row, column in np.argwhere(matrix.values < 0)[:1]:
        raise grid.error(
            None,
            f"{matrix.features[column]!r} is negative in sample {matrix.samples[row]!r}, so "
            "it is no abundance. List it in --attributes, or use `ingest intensities`.",
        )
    was_run = np.count_nonzero(~np.isnan(matrix.values), axis=1) > 0
    if not was_run.all():
        note(f"{grid.path}: all blank, so never run: {some(compress(matrix.samples, ~was_run))}.")
    samples = list(compress(matrix.samples, was_run))
    matrix = replace(
        matrix, samples=samples, values=np.nan_to_num(matrix.values[was_run], copy=False)
    )
    marker = options.marker or DEFAULT_MARKER
    for part in matrix.parts():
        yield Batch(
            pl.DataFrame({"sample": samples[part], "marker": marker, "path": str(grid.path)}),
            {"measurements": matrix.long(marker, part)},
            matrix.attributes.filter(pl.col("sample").is_in(samples[part])),
        )
