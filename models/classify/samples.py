"""Labelled samples, as every classifier takes them."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Flags, Floats, Ints

ATTRIBUTE = -1  # the marker of a column that holds a numeric attribute, such as pH


@dataclass(frozen=True)
class Samples:
    values: Floats  # sample × feature; NaN is missing
    classes: Ints  # 0, 1, …
    groups: Ints  # the samples of a group are held out together
    markers: Ints  # of each column: 0, 1, … or ATTRIBUTE
    abundances: bool  # shares of a community, as opposed to (log) intensities

    def __len__(self) -> int:
        return len(self.classes)

    def rows(self, rows: Ints | Flags) -> "Samples":
        return replace(
            self, values=self.values[rows], classes=self.classes[rows], groups=self.groups[rows]
        )

    def columns(self, columns: Ints | None) -> "Samples":
        """The same samples with only these features; None keeps all."""
        if columns is None:
            return self
        return replace(self, values=self.values.take(columns, 1), markers=self.markers[columns])


def codes(values: Ints) -> Ints:
    """Number the distinct values 0, 1, … in ascending order."""
    return np.unique(values, return_inverse=True)[1]


def average(values: Floats, pools: Ints) -> Floats:
    """The mean row of each pool (0, 1, …), over the values that are not missing."""
    order = np.argsort(pools, kind="stable")
    starts = np.searchsorted(pools[order], np.arange(pools.max() + 1))
    present = np.add.reduceat(~np.isnan(values[order]), starts, dtype=np.float64)
    totals = np.add.reduceat(np.nan_to_num(values[order]), starts)
    return np.divide(totals, present, out=np.full_like(totals, np.nan), where=present > 0)
