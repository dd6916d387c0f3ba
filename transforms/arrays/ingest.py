"""`ingest intensities`: scanner files go to `spots`, and matrices to `measurements`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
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
from ...warehouse.readers.genepix import read_genepix, read_genepix_together
from ...warehouse.readers.geo import read_geo
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.matrix import Matrix, read_matrix
from ...warehouse.readers.matrix_layout import matrix_table
from ...warehouse.readers.numbers import MISSING
from ...warehouse.readers.scans import PLACE, Scan
from ...warehouse.readers.spot import read_spot
from ...warehouse.store import Warehouse
from .batches import Batches

KIND = "ingest-intensities"
_LARGEST_LOG = 100  # no scanner's logarithms come near this
_USUAL_LOGS = (2, 25)  # the lowest median and the highest value of a matrix of log intensities
_LOPSIDED = 2  # the most that positive log ratios outweigh negative ones
_SKEWED_FROM, _SKEW = 30, 10  # the largest value, and how many times the most negative one it is
_BATCH_SPOTS = 1 << 20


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
    reader = _Reader(options, listed, _on_other_scale(warehouse, dataset, options, prefix))
    run = ingest_data(
        warehouse,
        kind=KIND,
        dataset=dataset,
        paths=scans,
        options=asdict(options),
        read=reader.read,
        companions=lists,
        prefix=prefix,
        name=name,
    )
    query = "SELECT count(DISTINCT layout) FROM arrays WHERE marker = $marker"
    if run:
        ((layouts,),) = warehouse.rows(query, data_runs(warehouse, dataset), marker=options.marker)
        if layouts > 1:
            note(f"The arrays have {layouts:,} layouts. `features` checks that their probes agree.")


def _on_other_scale(
    warehouse: Warehouse, dataset: str, options: IntensityOptions, prefix: str
) -> dict[str, str]:
    """The stored samples whose scale --scale contradicts, as a file names them, with their runs."""
    if not options.scale:
        return {}
    query = "SELECT sample, run FROM arrays WHERE marker = $marker AND scale <> $scale"
    runs = warehouse.runs(dataset, KIND)
    rows = warehouse.rows(query, runs, marker=options.marker, scale=options.scale)
    return {sample.removeprefix(prefix): run for sample, run in rows if sample.startswith(prefix)}


class _Reader:
    """Turns the files of one ingest into batches. `listed` names the probes of its scans."""

    def __init__(
        self, options: IntensityOptions, listed: ArrayList | None, on_other_scale: dict[str, str]
    ) -> None:
        self._options, self._listed, self._on_other_scale = options, listed, on_other_scale
        self._probe_column = None if listed else options.probe_column
        self._batches = Batches(options.marker)

    def read(self, paths: list[Path]) -> Iterable[Batch]:
        """The files at once if they allow it, and otherwise one by one."""
        scans = None
        if len({sample_name(path) for path in paths}) == len(paths) > 1:
            with suppress(UserError):  # reading them one by one gives its file and line
                scans = read_genepix_together(paths, self._probe_column)
        return map(self._batch, _alike(scans)) if scans else one_by_one(self._read_file)(paths)

    def _read_file(self, path: Path) -> Iterator[Batch]:
        grid = Grid(path, "intensities")
        scans = _scans(grid, self._probe_column)
        if first := next(scans, None):
            yield from map(self._batch, _alike(chain([first], scans)))
            return
        matrix, format_name = _matrix(grid, self._options)
        del grid  # its text is as large as the matrix
        scale = self._options.scale or _scale(matrix.values, format_name, path)
        if run := next(filter(None, map(self._on_other_scale.get, matrix.samples)), None):
            problem = f"its samples are stored already, and not on a {scale} scale. To change that,"
            raise file_error(path, None, f"{problem} `rm` the run {run} first.")
        yield from self._batches.of_matrix(matrix, format_name, scale)

    def _batch(self, scans: list[Scan]) -> Batch:
        first = scans[0]
        if self._options.scale == "log":
            problem = "it holds raw intensities of spots. Leave out --scale."
            raise file_error(first.path, None, problem)
        for scan in scans:
            if all(np.isnan(channel.foreground).all() for channel in scan.channels.values()):
                problem = f"{scan.sample!r} has no foreground at all. Export it again."
                raise file_error(scan.path, None, problem)
        name_spots = self._listed.name_spots if self._listed else _named
        return self._batches.of_scans(scans, name_spots(first.layout, first.path))


def _alike(scans: Iterable[Scan]) -> Iterator[list[Scan]]:
    """Consecutive scans with one layout and the same channels, as many as make a batch."""
    group: list[Scan] = []
    for scan in scans:
        if group and not (
            len(group) * scan.layout.height < _BATCH_SPOTS
            and list(scan.channels) == list(group[0].channels)
            and scan.layout.equals(group[0].layout)
        ):
            yield group
            group = []
        group.append(scan)
    yield group


def _scans(grid: Grid, probe_column: str | None) -> Iterator[Scan]:
    """The file's arrays; none if it is a matrix."""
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
    """The file's matrix, and the name of its format."""
    if series := read_geo(grid):
        return series, "GEO"
    if grid.head[0].keys[0].startswith("atf"):
        problem = "it has no column such as F635 Median. Export GenePix results, with intensities."
        raise grid.error(None, f"{problem} If it is an array list, give it as --gal.")
    matrix = read_matrix(
        matrix_table(grid),
        samples_in=options.samples_in,
        missing=MISSING,
        descriptive=options.descriptive,
        dates=options.dates,
    )
    return matrix, "matrix"


def _scale(values: np.ndarray, format_name: str, path: Path) -> str:
    """The scale that the values show. GEO's small values are logs; a bare matrix's may not be.

    Subtracting backgrounds leaves negative values too, but they weigh far less than in log ratios.
    """
    low, high = np.nanmin(values), np.nanmax(values)
    span = f"its values run from {low:.4g} to {high:.4g}"
    if high > _LARGEST_LOG:
        scale = "linear"
    elif values.sum(where=values > 0) < -_LOPSIDED * values.sum(where=values < 0) or (
        format_name == "GEO" and high <= max(_SKEWED_FROM, -_SKEW * low)
    ):
        scale = "log"
    else:
        is_whole = np.array_equal(values, np.round(values), equal_nan=True)
        is_usual = np.nanmedian(values) > _USUAL_LOGS[0] and high <= _USUAL_LOGS[1]
        guess = "log" if is_usual and not is_whole else "linear"
        problem = f"the matrix does not say if it holds logarithms. --scale {guess} looks right"
        raise file_error(path, None, f"{problem}, as {span}.")
    note(f"{path}: read on a {scale} scale, as {span}. --scale overrides that.")
    return scale
