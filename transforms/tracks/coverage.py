"""RNA-seq coverage as read counts, in bins and for each base."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ...warehouse.look_ahead import look_ahead
from ..compiled import compiled
from .layout import BIN, Layout, along_chains
from .signals import Signals

JUDGED_RUNS = 10_000  # of each sample, whose starts show the bins that it was written in
JUDGED_TOGETHER = 20  # runs, since a sequence's last bin breaks the pattern
WIDEST_BIN = 200  # bases


def one_read(values: np.ndarray) -> float:
    """Return what one read adds to these consecutive runs of coverage, however they were scaled.

    Reads start and end one at a time, so it is the size of the small steps between runs.
    """
    positive, steps = values[values > 0], np.abs(np.diff(values))
    if not len(positive):
        return 1.0
    steps = steps.compress(steps > 0)
    usual_step = np.quantile(steps, 0.1, overwrite_input=True) if len(steps) else np.inf
    return float(min(usual_step, np.median(positive, overwrite_input=True)))


def source_bin(starts: np.ndarray) -> int:
    """Return the width of the bins that runs with these `starts` were written in: 1 for none."""
    distances = np.diff(starts, prepend=0, append=0)
    groups = np.arange(0, len(distances), JUDGED_TOGETHER)
    width = int(np.median(np.gcd.reduceat(distances, groups)))
    return width if 0 < width <= WIDEST_BIN else 1


def from_coverage(layout: Layout, samples: Iterable[pl.DataFrame]) -> Signals:
    """Bin each sample's runs of coverage, as log2(1 + reads).

    Counting in reads makes one stray read the same small step in every library. Samples are
    scaled to a common depth for comparison, and pooled by adding their reads. `samples` are as
    `Tracks.read` gives them.
    """
    bases = np.zeros(layout.size, np.float32)
    widths, first_bins = _bins(layout)
    origins = layout.spans[:, 0].copy()
    columns, source_bins = [], []
    for (chain, start, end, reads), source in look_ahead(_in_reads, samples, depth=1):
        sums = np.zeros(len(widths), np.float32)
        _add_runs(chain, start, end, reads, origins, bases, first_bins, sums)
        layout.orient(sums, BIN)
        columns.append(sums)
        source_bins.append(source)
    layout.orient(bases)
    layout.orient(widths, BIN)
    counts = np.array(columns).T
    counts /= widths[:, None].astype(np.float32)
    pooled = counts.sum(axis=1, dtype=np.float64)
    scaled = counts / _depths(counts, pooled)
    ends = widths.cumsum()
    return Signals(
        np.column_stack([ends - widths, ends]),
        raw=_log_reads(counts),
        corrected=scaled,
        normalized=_log_reads(scaled.copy(order="K")),
        pooled=_log_reads(pooled),
        bases=_log_reads(bases),
        source_bin=min(source_bins),
    )


def _bins(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Return the widths of the bins along each sequence, chain after chain, and each chain's first.

    Bins lie at the same positions on both strands.
    """
    lengths = layout.chains["length"].to_numpy()
    counts = -(-lengths // BIN)
    widths = np.full(counts.sum(), BIN)
    widths[counts.cumsum() - 1] = lengths - (counts - 1) * BIN
    return widths, counts.cumsum() - counts


def _in_reads(runs: pl.DataFrame) -> tuple[list[np.ndarray], int]:
    """Return the runs' chains, starts, ends and reads, and the bins that they were written in."""
    runs = runs["chain", "start_pos", "end_pos", "value"].rechunk()
    chain, start, end, value = (column.to_numpy() for column in runs)
    order = along_chains(runs)
    reads = value / one_read(value[order])
    return [chain, start, end, reads], source_bin(start[order[:JUDGED_RUNS]] - 1)


@compiled()
def _add_runs(
    chain: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    reads: np.ndarray,
    origins: np.ndarray,
    bases: np.ndarray,
    first_bins: np.ndarray,
    bins: np.ndarray,
) -> None:
    """Add each run's reads to its `bases`, and to its `bins` once for each base."""
    for run in range(len(reads)):
        origin, first_bin = np.uint64(origins[chain[run]]), np.uint64(first_bins[chain[run]])
        for base in range(np.uint64(start[run] - 1), np.uint64(end[run])):
            bases[origin + base] += reads[run]
            bins[first_bin + base // np.uint64(BIN)] += reads[run]


def _log_reads(reads: np.ndarray) -> np.ndarray:
    """Turn reads into log2(1 + reads), in place."""
    reads += 1
    return np.log2(reads, out=reads)


def _depths(counts: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """Return relative library sizes, leaving out the highest bins, where rRNA would decide them."""
    ordinary = pooled <= np.quantile(pooled[pooled > 0], 0.95) if pooled.any() else pooled == 0
    depths = np.array([sample[ordinary].sum(dtype=np.float64) for sample in counts.T]) + 1
    return (depths / depths.mean()).astype(np.float32)
