"""RNA-seq coverage as read counts, in bins and for each base."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ..compiled import compiled
from . import spans
from .layout import BIN, Layout
from .signals import Signals

JUDGED_RUNS = 10_000  # of each sample, whose starts show the bins that it was written in
WIDEST_BIN = 200  # bases


def one_read(values: np.ndarray) -> float:
    """Return what one read adds to these consecutive runs of coverage, however they were scaled.

    Reads start and end one at a time, so it is the size of the small steps between runs.
    """
    positive, steps = values[values > 0], np.abs(np.diff(values))
    if not len(positive):
        return 1.0
    steps = steps[steps > 0]
    usual_step = np.quantile(steps, 0.1) if len(steps) else np.inf
    return float(min(usual_step, np.median(positive)))


def source_bin(starts: np.ndarray) -> int:
    """Return the width of the bins that runs with these `starts` were written in: 1 for none.

    Runs are judged twenty at a time, since a sequence's last bin breaks the pattern.
    """
    distances = np.diff(starts, prepend=0, append=0)
    width = int(np.median(np.gcd.reduceat(distances, np.arange(0, len(distances), 20))))
    return width if 0 < width <= WIDEST_BIN else 1


def from_coverage(layout: Layout, samples: Iterable[pl.DataFrame]) -> Signals:
    """Bin each sample's runs of coverage, as log2(1 + reads).

    Counting in reads makes one stray read the same small step in every library. Samples are
    scaled to a common depth for comparison, and pooled by adding their reads.
    """
    bins = _bins(layout)
    total = np.zeros(layout.size, np.float32)
    columns, widths = [], []
    for runs in samples:
        reads = _reads(layout, runs)
        total += reads
        widths.append(source_bin(runs["first"].head(JUDGED_RUNS).to_numpy()))
        columns.append(np.add.reduceat(reads, bins[:, 0]) / spans.lengths(bins).astype(np.float32))
    counts = np.column_stack(columns)
    scaled = counts / _depths(counts)
    return Signals(
        bins,
        raw=np.log2(1 + counts),
        corrected=scaled,
        normalized=np.log2(1 + scaled),
        pooled=np.log2(1 + counts.sum(axis=1, dtype=np.float64)),
        bases=np.log2(1 + total, out=total),
        source_bin=min(widths),
    )


def _bins(layout: Layout) -> np.ndarray:
    """Return the bins, which lie at the same positions on both strands."""
    starts = pl.int_ranges(1, pl.col("length") + 1, BIN)
    rows = layout.chains.select("sequence", "strand", "length", start_pos=starts).explode(
        "start_pos"
    )
    rows = rows.with_columns(end_pos=pl.min_horizontal(pl.col("start_pos") + BIN - 1, "length"))
    return layout.place(rows.drop("length")).select("first", "last").sort("first").to_numpy()


def _reads(layout: Layout, runs: pl.DataFrame) -> np.ndarray:
    """Return the number of reads over each base of the axis."""
    first, last, value = (column.to_numpy(writable=True) for column in runs)
    in_order = value[np.argsort(first, kind="stable")]  # quick, as most are in order already
    bases = np.zeros(layout.size, np.float32)
    _paint(bases, first, last, (value / one_read(in_order)).astype(np.float32))
    layout.orient(bases)
    return bases


@compiled()
def _paint(bases: np.ndarray, first: np.ndarray, last: np.ndarray, reads: np.ndarray) -> None:
    for run in range(len(reads)):
        bases[first[run] : last[run]] = reads[run]


def _depths(counts: np.ndarray) -> np.ndarray:
    """Return relative library sizes, leaving out the highest bins, where rRNA would decide them."""
    pooled = counts.sum(axis=1)
    ordinary = pooled <= np.quantile(pooled[pooled > 0], 0.95) if pooled.any() else pooled == 0
    depths = counts[ordinary].sum(axis=0, dtype=np.float64) + 1
    return (depths / depths.mean()).astype(np.float32)
