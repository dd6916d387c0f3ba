"""Background and probe affinity, from a genomic DNA reference (Huber et al. 2006)."""

import numpy as np

STRATA = 10
DIMMEST_SHARE = 0.05
BACKGROUND_SHARE = 0.8


def shorth(values: np.ndarray) -> float:
    """Return the mean of the shortest interval that holds half of the values."""
    ordered = np.sort(values)
    width = min(round(len(ordered) / 2), len(ordered) - 1)
    first = np.argmin(ordered[width:] - ordered[: len(ordered) - width])
    return float(ordered[first : first + width + 1].mean())


def background_probes(level: np.ndarray, intergenic: np.ndarray) -> np.ndarray:
    """Mark the dimmest 80% of the intergenic probes."""
    return intergenic & (level <= np.nanquantile(level[intergenic], BACKGROUND_SHARE))


def correct(rna: np.ndarray, reference: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Return (RNA - background) / DNA for each probe (row) and array (column).

    `reference` is each probe's mean log2 DNA intensity: all zeros if there is none. The
    background is the shorth of the `background` probes, as a function of the reference.
    """
    edges = np.nanquantile(reference, np.linspace(0, 1, STRATA + 1))
    midpoints = (edges[1:] + edges[:-1]) / 2
    stratum = np.searchsorted(edges[1:-1], reference)
    background, affinity = background & np.isfinite(reference), np.exp2(reference)
    corrected = np.empty_like(rna)
    for column, array in enumerate(rna.T):
        usable = background & (array > 0)
        logs, strata = np.log2(array[usable], dtype=np.float64), stratum[usable]
        filled = np.flatnonzero(np.bincount(strata))
        levels = [shorth(logs[strata == each]) for each in filled]
        floor = np.exp2(np.interp(reference, midpoints[filled], levels))
        corrected[:, column] = (array - floor) / affinity
    return corrected


def too_dim(reference: np.ndarray) -> np.ndarray:
    """Mark the 5% of probes that bind the least DNA: their RNA signal is mostly noise."""
    return reference < np.nanquantile(reference, DIMMEST_SHARE)
