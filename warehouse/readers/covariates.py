"""Finds measurements such as redox among the taxa of an abundance table, by their values.

Values only ever raise a question. Were they to decide, two files of one study could disagree.
"""

from collections.abc import Sequence
from itertools import compress
from shlex import quote

import numpy as np

from ..messages import some
from .descriptive import MOST_MEASUREMENTS, named_like_taxa
from .grid import Grid

_MOST_SAMPLES = 300  # that are looked at, evenly spaced
_FEWEST_VALUES = 5  # that make a pattern no accident
_FEWEST_TAXA = 3  # that make a total or a table of counts
_PERCENT = 100
_ROUNDING = 0.02  # how far rounded shares may sum from their total, as a share of it
_BEYOND_ROUNDING = 10  # times the largest such distance
_NOISE = 1e-9  # of floating-point sums
_MOST_TRIED = 500  # single features, as the one that spoils a total


def refuse_covariates(grid: Grid, names: Sequence[str], values: np.ndarray) -> None:
    """Refuse samples × features in which some features plainly hold no abundances."""
    values = values[:: len(values) // _MOST_SAMPLES + 1]
    values = np.nan_to_num(values[~np.isnan(values).all(axis=1)], copy=False)
    if len(values) < _FEWEST_VALUES:
        return
    for find, evidence in (
        (_outside_total, "every sample has the same total without"),
        (_fractions, "it holds whole counts, but fractions in"),
    ):
        if (found := find(values)).any() and (found := found & ~named_like_taxa(names)).any():
            odd = list(compress(names, found))
            raise grid.error(
                None,
                f"{evidence} {some(map(repr, odd))}. If that describes the samples, list it and "
                f"any others: --attributes {quote(','.join(odd))}. If all are taxa, add "
                "--attributes ''.",
            )


def _fractions(values: np.ndarray) -> np.ndarray:
    """The few features that have various fractions in most samples, where the rest are counts.

    People round large values and leave small ones their fractions. So several counts must be
    smaller than such a value, or below 100 in a table that holds no percentages.
    """
    fractions = values % 1
    found = np.count_nonzero(fractions, axis=0) > 0
    counts = values[:, ~found]
    if np.count_nonzero(counts.any(axis=0)) < max(_FEWEST_TAXA, 2 * found.sum()):
        return np.zeros_like(found)
    counts = counts[counts > 0]
    least = _PERCENT if (counts > _PERCENT).any() else 0
    for column in np.flatnonzero(found):
        largest = values[fractions[:, column] > 0, column].max(initial=least)
        is_unrounded = np.count_nonzero(counts < largest) >= _FEWEST_VALUES
        found[column] = is_unrounded and _is_varied(fractions[:, column])
    return found


def _outside_total(values: np.ndarray) -> np.ndarray:
    """The fewest features without which every sample sums to 1, 100 or one sequencing depth."""
    totals, features = values.sum(axis=1), np.arange(values.shape[1])
    for left_out in _trials(values):
        excess = values[:, left_out].sum(axis=1)
        error = _distance_from_total(rest := totals - excess)
        if (
            error <= _ROUNDING
            and np.median(np.abs(excess) / rest) > _BEYOND_ROUNDING * max(error, _NOISE)
            and _is_varied(excess)
            and len(np.unique(np.delete(values, left_out, axis=1))) >= _FEWEST_VALUES
        ):
            return np.isin(features, left_out)
    return np.zeros_like(features, bool)


def _trials(values: np.ndarray) -> list[np.ndarray]:
    """Where measurements may be, the smallest sets first: one anywhere, or several at the edges."""
    width = values.shape[1]
    most = min(MOST_MEASUREMENTS, width - _FEWEST_TAXA)
    is_dense = 2 * np.count_nonzero(values, axis=0) > len(values)
    singles = list(np.flatnonzero(is_dense)[:_MOST_TRIED, None]) if most > 0 else []
    return singles + [
        np.r_[:first, width - (size - first) : width]
        for size in range(1, most + 1)
        for first in range(size + 1)
    ]


def _distance_from_total(sums: np.ndarray) -> float:
    """The samples' largest relative distance from 1 or 100; none if they are rarefied counts."""
    low, high = sums.min(), sums.max()
    if _PERCENT < low == high:
        return 0.0
    return min(max(high - total, total - low) / total for total in (1, _PERCENT))


def _is_varied(column: np.ndarray) -> bool:
    """Whether it is seldom zero, and has many different values."""
    held = column[column != 0]
    return 2 * len(held) > len(column) and len(np.unique(held.round(9))) >= _FEWEST_VALUES
