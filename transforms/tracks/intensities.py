"""Tiling array intensities, from the scanner's values to a normalized log2 scale."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from . import reference as dna
from .layout import Layout
from .signals import Signals, pool, row_means
from .vsn import vsn


def align(
    layout: Layout, arrays: Iterable[pl.DataFrame]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the probes' spans, their copies in the genome, and a column of values an array.

    Spots that centre on the same base are one probe, with their mean.
    """
    middle = pl.col("first") + (pl.col("last") - pl.col("first") - 1) // 2
    probes, columns = pl.DataFrame(), []
    for array in arrays:
        spots = layout.place(array).select("first", "last", "copies", "value", at=middle).sort("at")
        if not (spots["at"].diff() > 0).all():
            spots = spots.group_by("at", maintain_order=True).agg(
                pl.first("first", "last", "copies"), pl.mean("value")
            )
        columns.append((spots["at"].to_numpy(), spots["value"].to_numpy()))
        design = spots.select("at", "first", "last", pl.col("copies").fill_null(1))
        if probes.is_empty():
            probes = design
        elif not design["at"].equals(probes["at"]):
            probes = pl.concat([probes, design]).unique("at", keep="first").sort("at")
    values = np.full((probes.height, len(columns)), np.nan)
    for column, (at, value) in enumerate(columns):
        values[np.searchsorted(probes["at"].to_numpy(), at), column] = value
    return probes.select("first", "last").to_numpy(), probes["copies"].to_numpy(), values


def from_intensities(
    probes: np.ndarray,
    rna: np.ndarray,
    reference: np.ndarray | None,
    intergenic: np.ndarray,
    conditions: Sequence[str | None],
) -> Signals:
    """Subtract the background, divide by any DNA `reference` (given as log2), and apply vsn."""
    raw = log2(rna)
    affinity = np.zeros(len(rna)) if reference is None else reference
    background = dna.background_probes(row_means(raw) - affinity, intergenic)
    corrected = dna.correct(rna, affinity, background)
    normalized = vsn(corrected)
    normalized[dna.too_dim(affinity)] = np.nan
    return Signals(probes, raw, corrected, normalized, pool(normalized, conditions), reference)


def from_logs(probes: np.ndarray, rna: np.ndarray, conditions: Sequence[str | None]) -> Signals:
    """Take log2 values as normalized already, apart from an offset for each array."""
    offsets = np.nanmedian(rna - row_means(rna)[:, None], axis=0)
    normalized = rna - offsets
    return Signals(probes, rna, np.exp2(normalized), normalized, pool(normalized, conditions))


def single_copy(reference: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Bring the log2 DNA signal of repeated probes down to that of one copy.

    Spots saturate, so the gain for each doubling of copies is regressed, not assumed.
    """
    known = np.isfinite(reference)
    doublings = np.log2(copies.clip(1))
    if not known.any() or not np.ptp(doublings[known]):
        return reference
    gain = np.polyfit(doublings[known], reference[known], 1)[0]
    return reference - np.clip(gain, 0, 1) * doublings


def log2(intensities: np.ndarray) -> np.ndarray:
    """Return log2 values, NaN for those that are not positive."""
    return np.log2(np.where(intensities > 0, intensities, np.nan))
