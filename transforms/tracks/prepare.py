"""From a dataset's tracks and genes to normalized signals on one axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...warehouse.messages import UserError, note, some
from . import intensities
from .coverage import from_coverage
from .intergenic import intergenic
from .layout import BIN, Layout
from .signals import Signals, middles, row_means

LONGEST_PROBE = 200  # bases; a longer run of one log value is cut into bins
LEAST_BACKGROUND = 20  # probes


@dataclass(frozen=True)
class Tracks:
    """What is to be analysed. Sequences bear the annotation's names throughout.

    `samples` has the columns sample, role, kind, scale and condition. `read` returns a sample's
    sequence, strand, start_pos, end_pos, value and copies. `placed_runs` returns its runs of
    coverage on a layout's chains, as first, last and value, which is far less to load.
    """

    samples: pl.DataFrame
    strands: list[str]
    sequences: pl.DataFrame
    genes: pl.DataFrame
    read: Callable[[str], pl.DataFrame]
    placed_runs: Callable[[str, pl.DataFrame], pl.DataFrame]

    @property
    def rna(self) -> pl.DataFrame:
        return self.samples.filter(role="rna")


@dataclass(frozen=True)
class Prepared:
    """Signals, with the genes placed on their axis in order (columns `first` and `last`)."""

    layout: Layout
    genes: pl.DataFrame
    signals: Signals

    @property
    def gene_spans(self) -> np.ndarray:
        return self.genes.select("first", "last").to_numpy()


def prepare(tracks: Tracks) -> Prepared:
    """Normalize the RNA samples in the way that their kind and scale call for."""
    layout = Layout(tracks.sequences, tracks.strands)
    if tracks.sequences["circular"].any():
        layout.open_circles(tracks.genes, tracks.read(tracks.rna["sample"][0]))
    genes = layout.place(tracks.genes).sort("first", "last")
    if genes.is_empty():
        raise UserError("The annotation has no gene on the tracks' sequences and strands.")
    rna = tracks.rna
    if "probes" in rna["kind"]:
        signals = _from_arrays(tracks, layout, genes.select("first", "last").to_numpy())
    else:
        if unused := tracks.samples.filter(role="dna")["sample"].to_list():
            note(f"Coverage needs no DNA reference, so {some(unused)} went unused.")
        placed = (tracks.placed_runs(sample, layout.chains) for sample in rna["sample"])
        signals = from_coverage(layout, placed)
    return Prepared(layout, genes, signals)


def _from_arrays(tracks: Tracks, layout: Layout, genes: np.ndarray) -> Signals:
    arrays = (_as_probes(tracks.read(sample)) for sample in tracks.samples["sample"])
    probes, copies, values = intensities.align(layout, arrays)
    for sample, column in zip(tracks.samples["sample"], values.T, strict=True):
        if np.isnan(column).all() or np.nanmin(column) == np.nanmax(column):
            raise UserError(f"The array {sample!r} is flat or empty. Leave it out with --where.")
    is_rna = (tracks.samples["role"] == "rna").to_numpy()
    is_log = (tracks.samples["scale"] == "log").to_numpy()
    conditions = tracks.rna["condition"].to_list()
    if is_log.all() and is_rna.all():
        return intensities.from_logs(probes, values, conditions)
    values[:, is_log] = np.exp2(values[:, is_log])
    rna, reference = values[:, is_rna], None
    shared = (rna > 0).all(axis=1)
    if not is_rna.all():
        reference = intensities.single_copy(row_means(intensities.log2(values[:, ~is_rna])), copies)
        shared &= np.isfinite(reference)
    far = intergenic(middles(probes), genes)
    if (far & shared).sum() < LEAST_BACKGROUND:
        raise UserError(
            f"The background needs {LEAST_BACKGROUND} probes between genes with a positive value "
            f"in every array, and there are {(far & shared).sum()}. Arrays must be of one design: "
            "choose them with --where."
        )
    return intensities.from_intensities(probes, rna, reference, far, conditions)


def _as_probes(rows: pl.DataFrame) -> pl.DataFrame:
    """Drop missing values, and cut long runs into bins."""
    rows = rows.drop_nulls("value")
    long = pl.col("end_pos") - pl.col("start_pos") >= LONGEST_PROBE
    starts = pl.int_ranges("start_pos", pl.col("end_pos") + 1, BIN)
    bins = rows.filter(long).with_columns(start_pos=starts).explode("start_pos")
    bins = bins.with_columns(end_pos=pl.min_horizontal(pl.col("start_pos") + BIN - 1, "end_pos"))
    return pl.concat([rows.filter(~long), bins], how="vertical_relaxed")
