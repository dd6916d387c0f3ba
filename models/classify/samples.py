"""Labelled samples, as every classifier takes them."""

from dataclasses import dataclass, replace

import numpy as np

from .array_types import Flags, Floats, Ints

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
    if np.array_equal(pools, np.arange(len(values))):
        return values
    order, sizes = np.argsort(pools, kind="stable"), np.bincount(pools)
    if sizes.max() == 1:
        return values[order]
    means = np.empty((len(sizes), values.shape[1]))
    for mean, rows in zip(means, np.split(order, sizes.cumsum()[:-1]), strict=True):
        mean[:] = values[rows].mean(axis=0)
        if len(gaps := np.flatnonzero(np.isnan(mean))):
            cells = values[np.ix_(rows, gaps)]
            with np.errstate(invalid="ignore"):
                mean[gaps] = np.nansum(cells, axis=0) / (~np.isnan(cells)).sum(axis=0)
    return means
