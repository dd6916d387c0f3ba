"""From a dataset's tracks and genes to normalized signals on one axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...warehouse.look_ahead import look_ahead
from ...warehouse.messages import UserError, note, some
from . import intensities
from .coverage import from_coverage
from .intergenic import intergenic
from .layout import BIN, Layout, along_chains
from .signals import Signals, middles, row_means

MOST_BASES = 60_000_000  # that runs may span on a strand, as they are held base by base or in bins
LONGEST_PROBE = 200  # bases; a longer run of one log value is cut into bins
LEAST_BACKGROUND = 20  # probes


@dataclass(frozen=True)
class Tracks:
    """What is to be analysed. Sequences bear the annotation's names throughout.

    `samples` has the columns sample, role, kind, scale and condition. `read` returns a sample's
    chain, start_pos, end_pos, value and copies on a layout, in no order.
    """

    samples: pl.DataFrame
    strands: list[str]
    sequences: pl.DataFrame
    genes: pl.DataFrame
    read: Callable[[str, Layout], pl.DataFrame]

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
        layout.open_circles(tracks.genes, tracks.read(tracks.rna["sample"][0], layout))
    genes = layout.place(tracks.genes).sort("first", "last")
    if genes.is_empty():
        raise UserError("The annotation has no gene on the tracks' sequences and strands.")
    rna = tracks.rna
    if "probes" in rna["kind"]:
        signals = _from_arrays(tracks, layout, genes.select("first", "last").to_numpy())
    else:
        if unused := tracks.samples.filter(role="dna")["sample"].to_list():
            note(f"Coverage needs no DNA reference, so {some(unused)} went unused.")
        signals = from_coverage(layout, (tracks.read(sample, layout) for sample in rna["sample"]))
    return Prepared(layout, genes, signals)


def _from_arrays(tracks: Tracks, layout: Layout, genes: np.ndarray) -> Signals:
    arrays = (tracks.read(sample, layout) for sample in tracks.samples["sample"])
    probes, copies, values = intensities.align(layout, look_ahead(_as_probes, arrays, depth=1))
    for sample, column in zip(tracks.samples["sample"], values.T, strict=True):
        if np.isnan(column).all() or np.nanmin(column) == np.nanmax(column):
            raise UserError(f"The array {sample!r} is flat or empty. Leave it out with --where.")
    is_rna = (tracks.samples["role"] == "rna").to_numpy()
    is_log = (tracks.samples["scale"] == "log").to_numpy()
    conditions = tracks.rna["condition"].to_list()
    if is_log.all() and is_rna.all():
        return intensities.from_logs(probes, values, conditions)
    values[:, is_log] = np.exp2(values[:, is_log])
    rna, dna, reference = values.T[is_rna].T, values.T[~is_rna].T, None
    del values
    shared = (rna > 0).all(axis=1)
    if not is_rna.all():
        reference = intensities.single_copy(row_means(intensities.log2(dna)), copies)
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
    """Put rows in order, and cut long runs into bins."""
    rows = rows[along_chains(rows)]
    start, end = pl.col("start_pos"), pl.col("end_pos")
    is_long = end - start >= LONGEST_PROBE
    runs = rows.filter(is_long).drop_nulls("value")
    if runs.is_empty():
        return rows
    if (bases := runs.select((end - start + 1).cast(pl.Int64).sum()).item()) > 2 * MOST_BASES:
        raise UserError(
            f"A track's runs span {bases:,} bases, and the limit is {MOST_BASES:,} on each "
            "of two strands. Ingest groups of sequences as separate datasets."
        )
    bins = runs.with_columns(start_pos=pl.int_ranges(start, end + 1, BIN, dtype=pl.Int32))
    bins = bins.explode("start_pos").with_columns(end_pos=pl.min_horizontal(start + BIN - 1, end))
    return pl.concat([rows.filter(~is_long), bins])
