"""Quantile normalization of arrays × probes, where NaN is a masked probe."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

import numpy as np

_BLOCK_CELLS = 1 << 17  # one block stays in the processor's cache
_LARGEST_FLOAT_BITS = np.array(np.finfo(float).max).view(np.int64)  # sorts last, faster than NaN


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
            row[:] = _stretched(ordered[: np.searchsorted(ordered, np.nan)], points)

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
    return _over_arrays(quantiles(values, values.shape[1]), average)


def quantile_normalize(
    values: np.ndarray, template: np.ndarray | None = None, *, average: str = "median"
) -> np.ndarray:
    """Give each value the template's at its rank, in place. Ties take their average rank.

    Returns the template. If none is given it is that of `fit_template`, from the same one sort.
    """
    orders, rises = np.empty(values.shape, np.int64), np.empty(values.shape, bool)
    unmasked = np.empty(len(values), int)

    def sort(rows: slice) -> None:
        for array in range(len(values))[rows]:
            ordered = _sort(values[array], orders[array])
            unmasked[array] = len(ordered)
            np.not_equal(ordered[1:], ordered[:-1], out=rises[array, 1 : len(ordered)])
            values[array] = _stretched(ordered, values.shape[1])

    in_blocks(sort, *values.shape)
    fitted = _over_arrays(values, average) if template is None else template

    def restore(rows: slice) -> None:
        for row, order, rise, known in zip(
            values[rows], orders[rows], rises[rows], unmasked[rows], strict=True
        ):
            row[order[:known]] = _at_ranks(fitted, rise[1:known])
            row[order[known:]] = np.nan

    in_blocks(restore, *values.shape)
    return fitted


def _over_arrays(ranked: np.ndarray, average: str) -> np.ndarray:
    return column_medians(ranked) if average == "median" else ranked.mean(axis=0)


def _sort(row: np.ndarray, order: np.ndarray) -> np.ndarray:
    """A row's unmasked values, sorted. Fills `order` with their places, then the masked ones'.

    Each value carries its place in its last bits through a plain sort, which takes about half the
    time of np.argsort. Values that differ only in those bits are then sorted again.
    """
    place_bits, masked = (1 << len(row).bit_length()) - 1, np.flatnonzero(np.isnan(row))
    np.bitwise_and(row.view(np.int64), ~place_bits, out=order)
    order[masked] = _LARGEST_FLOAT_BITS & ~place_bits
    order |= np.arange(len(row), dtype=np.int32)
    order.view(np.float64).sort()
    order &= place_bits
    ordered = row.take(order[: len(row) - len(masked)], mode="clip")
    if (ordered[1:] < ordered[:-1]).any():
        leading = ordered.view(np.int64) & ~place_bits
        close = np.flatnonzero(leading[1:] == leading[:-1])
        ranks = np.union1d(close, close + 1)
        mended = ranks[np.argsort(ordered[ranks])]
        order[ranks], ordered[ranks] = order[mended], ordered[mended]
    return ordered


def _at_ranks(template: np.ndarray, rises: np.ndarray) -> np.ndarray:
    """The template at the ranks of sorted values, given which are above the one before."""
    if rises.all():
        return _stretched(template, len(rises) + 1)
    edges = np.flatnonzero(np.concatenate([[True], rises, [True]]))
    ranks = (edges[:-1] + edges[1:] - 1) / 2
    return np.repeat(_at(template, ranks / len(rises)), np.diff(edges))


def _stretched(ordered: np.ndarray, points: int) -> np.ndarray:
    """Sorted values at this many even steps from the first to the last."""
    return ordered if len(ordered) == points else _at(ordered, np.linspace(0, 1, points))


def _at(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Sorted values, interpolated at these shares of the way from the first to the last."""
    places = shares * (len(ordered) - 1)
    below = places.astype(np.intp)
    low, high = ordered[below], ordered.take(below + 1, mode="clip")
    return low + (high - low) * (places - below)
