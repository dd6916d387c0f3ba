"""Quantile normalization of arrays × probes, where NaN is a masked probe."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

import numpy as np

_BLOCK_CELLS = 1 << 17  # one block stays in the processor's cache


def in_blocks(work: Callable[[slice], object], count: int, cells_each: int) -> None:
    """Call `work` on slices that cover `range(count)`, on every core."""
    step = max(1, _BLOCK_CELLS // cells_each)
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(work, (slice(start, start + step) for start in range(0, count, step))))


def quantiles(values: np.ndarray, points: int) -> np.ndarray:
    """Each array's quantiles at `points` even steps from its least value to its greatest."""
    arrays, probes = values.shape
    found = np.empty((arrays, points))

    def work(rows: slice) -> None:
        for row, ordered in zip(found[rows], np.sort(values[rows]), strict=True):
            known = ordered[: np.searchsorted(ordered, np.nan)]
            row[:] = _at(known, np.linspace(0, 1, points)) if len(known) != points else known

    in_blocks(work, arrays, probes)
    return found


def column_medians(values: np.ndarray) -> np.ndarray:
    """Each column's median without its NaNs. Sorting short rows beats np.nanmedian many times."""
    medians = np.empty(values.shape[1])

    def work(columns: slice) -> None:
        ordered = values[:, columns].T.copy()
        ordered.sort()
        rows, known = np.arange(len(ordered)), len(values)
        if np.isnan(ordered[:, -1]).any():
            known = known - np.isnan(ordered).sum(axis=1)
        medians[columns] = (ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2

    in_blocks(work, len(medians), len(values))
    return medians


def fit_template(values: np.ndarray, *, average: str = "median") -> np.ndarray:
    """The "median" or "mean" over arrays of the value at each rank.

    An array with masked probes is first interpolated onto all the ranks, as limma does.
    """
    ranked = quantiles(values, values.shape[1])
    return column_medians(ranked) if average == "median" else ranked.mean(axis=0)


def apply_template(values: np.ndarray, template: np.ndarray) -> None:
    """Give each value the template's at its rank, in place. Ties take their average rank."""

    def work(rows: slice) -> None:
        for row in values[rows]:
            is_masked = np.isnan(row)
            if is_masked.any():  # left in, NaN would keep NumPy from its fast sort
                row[~is_masked] = _ranked_onto(row[~is_masked], template)
            else:
                row[:] = _ranked_onto(row, template)

    in_blocks(work, *values.shape)


def _ranked_onto(row: np.ndarray, template: np.ndarray) -> np.ndarray:
    order, ordered = _sorted(row)
    rises = ordered[1:] != ordered[:-1]
    if len(row) != len(template) or not rises.all():
        edges = np.flatnonzero(np.concatenate([[True], rises, [True]]))
        ranks = (edges[:-1] + edges[1:] - 1) / 2
        template = np.repeat(_at(template, ranks / max(len(row) - 1, 1)), np.diff(edges))
    ordered[order] = template
    return ordered


def _sorted(row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts a row, and its sorted values, in about half the time of np.argsort.

    Each value carries its index in its last bits through a plain sort. Values that differ only in
    those bits may come out swapped, and are sorted again.
    """
    index_bits = (1 << len(row).bit_length()) - 1
    keys = row.view(np.int64) & ~index_bits
    keys |= np.arange(len(row))
    keys.view(np.float64).sort()
    keys &= index_bits
    order, ordered = keys, row.take(keys, mode="clip")
    if (ordered[1:] < ordered[:-1]).any():
        leading = ordered.view(np.int64) & ~index_bits
        close = np.flatnonzero(leading[1:] == leading[:-1])
        places = np.union1d(close, close + 1)
        mended = places[np.argsort(ordered[places])]
        order[places], ordered[places] = order[mended], ordered[mended]
    return order, ordered


def _at(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Sorted values, interpolated at these shares of the way from the first to the last."""
    places = shares * (len(ordered) - 1)
    below = places.astype(np.intp)
    low, high = ordered[below], ordered.take(below + 1, mode="clip")
    return low + (high - low) * (places - below)
