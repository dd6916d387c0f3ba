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
    placed = [layout.place(a).select("first", "last", "copies", "value", at=middle) for a in arrays]
    probes = pl.concat(placed).unique("at", keep="first").sort("at")
    axis = probes["at"].to_numpy()
    values = np.empty((len(axis), len(placed)))
    for column, array in enumerate(placed):
        row = np.searchsorted(axis, array["at"].to_numpy())
        with np.errstate(invalid="ignore"):
            sums = np.bincount(row, array["value"].to_numpy(), len(axis))
            values[:, column] = sums / np.bincount(row, minlength=len(axis))
    return (
        probes.select("first", "last").to_numpy(),
        probes["copies"].fill_null(1).to_numpy(),
        values,
    )


def from_intensities(
    probes: np.ndarray,
    rna: np.ndarray,
    reference: np.ndarray | None,
    intergenic: np.ndarray,
    conditions: Sequence[str | None],
) -> Signals:
    """Subtract the background, divide by the log2 DNA `reference` if there is one, and apply vsn."""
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
