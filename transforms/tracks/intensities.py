"""Tiling array intensities, from the scanner's values to a normalized log2 scale."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from . import reference as dna
from .layout import Layout
from .signals import Signals, middles, pool, row_means
from .vsn import vsn


def align(
    layout: Layout, arrays: Iterable[pl.DataFrame]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the probes' spans, their copies in the genome, and a column of values an array.

    Spots that centre on the same base are one probe, with their mean. A probe that is missing
    from every array is left out. `arrays` are as `Tracks.read` gives them.
    """
    probes, design = pl.DataFrame(), pl.DataFrame()
    designs: list[tuple[np.ndarray, list[np.ndarray]]] = []  # its spots' centres, and its arrays
    for array in arrays:
        if not design.equals(array.drop("value")):
            design = array.drop("value")
            spots = _placed(layout, design)
            designs.append((spots["at"].to_numpy(), []))
            probes = pl.concat([probes, spots], how="diagonal")
            probes = probes[np.unique(probes["at"].to_numpy(), return_index=True)[1]]
        designs[-1][1].append(array["value"].to_numpy())
    columns = []
    for at, its_arrays in designs:
        probe = np.searchsorted(probes["at"].to_numpy(), at)
        columns += [_probe_means(values, probe, probes.height) for values in its_arrays]
    values = np.array(columns)
    measured = np.flatnonzero(np.isfinite(values).any(axis=0))
    probes, values = probes[measured], values.take(measured, axis=1)
    return probes.select("first", "last").to_numpy(), probes["copies"].to_numpy(), values.T


def _placed(layout: Layout, design: pl.DataFrame) -> pl.DataFrame:
    """Return each spot's copies, its span of the axis, and the base that it centres on."""
    spans = layout.spans_of(design)
    copies = pl.col("copies").fill_null(1)
    return design.select(copies, first=spans[:, 0], last=spans[:, 1], at=middles(spans))


def _probe_means(values: np.ndarray, probe: np.ndarray, size: int) -> np.ndarray:
    """Return each probe's mean of the values of its spots: NaN where it has none."""
    present = np.isfinite(values)
    sums = np.bincount(probe, np.where(present, values, 0), size)
    with np.errstate(invalid="ignore"):
        return (sums / np.bincount(probe, present, size)).astype(np.float32)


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
    normalized = rna - offsets.astype(rna.dtype)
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
    positive = np.where(intensities > 0, intensities, np.nan)
    return np.log2(positive, out=positive)
