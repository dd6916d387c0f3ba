"""Imputation, transform and scaling of features: learned from training samples alone."""

from dataclasses import dataclass, replace

import numpy as np

from .array_types import Floats, Ints
from .linear import squared_norms
from .samples import ATTRIBUTE, Samples

FOR_ABUNDANCES = ("hellinger", "clr", "presence")


@dataclass(frozen=True)
class Preparation:
    """Missing values become `fill`; the result is (transformed − centre) × scale."""

    transform: str
    markers: Ints
    pseudocount: float
    fill: Floats
    centre: Floats
    scale: Floats

    def apply(self, values: Floats) -> Floats:
        """The prepared values: `values` itself, if preparing changes nothing."""
        return self.scaled(self.transformed(values))

    def transformed(self, values: Floats) -> Floats:
        if has_gaps(values):
            values = np.where(np.isnan(values), self.fill, values)
        if self.transform not in FOR_ABUNDANCES:
            return values
        result = values.copy()
        for marker in np.unique(self.markers[self.markers != ATTRIBUTE]):
            own = self.markers == marker
            result[:, own] = self._of_abundances(values[:, own])
        return result

    def scaled(self, transformed: Floats) -> Floats:
        if not self.centre.any() and (self.scale == 1).all():
            return transformed
        centred = transformed - self.centre
        return np.multiply(centred, self.scale, out=centred)

    def _of_abundances(self, shares: Floats) -> Floats:
        if self.transform == "hellinger":
            return np.sqrt(shares)
        if self.transform == "presence":
            return np.sign(shares)
        logs = np.log(shares + self.pseudocount)
        return logs - logs.mean(axis=1, keepdims=True)


def prepare(samples: Samples, transform: str) -> tuple[Preparation, Floats]:
    """Learn a preparation from `samples`, and give their prepared values."""
    values, markers = samples.values, samples.markers
    pseudocount = _pseudocount(values[:, markers != ATTRIBUTE]) if transform == "clr" else 0.0
    neutral = np.zeros(len(markers)), np.ones(len(markers))
    preparation = Preparation(transform, markers, pseudocount, _column_means(values), *neutral)
    transformed = preparation.transformed(values)
    if transform in ("range", "standard"):
        preparation = _to_equal_widths(preparation, transformed)
    elif (markers == ATTRIBUTE).any():
        preparation = _with_attributes_weighed(preparation, transformed)
    return preparation, preparation.scaled(transformed)


def has_gaps(values: Floats) -> bool:
    return bool(np.isnan(values.sum()))


def learns_nothing(samples: Samples, transform: str) -> bool:
    """Whether a sample's prepared values are the same whatever it is prepared with."""
    return (
        transform in ("none", "hellinger", "presence")
        and not (samples.markers == ATTRIBUTE).any()
        and not has_gaps(samples.values)
    )


def suitable(samples: Samples) -> list[str]:
    """The transforms worth trying on these samples; on a tie the earlier is taken."""
    if not samples.abundances:
        return ["none", "standard"]
    sparse = (samples.values == 0).mean() > 0.05
    return ["hellinger", "clr", "none", *(["presence"] if sparse else []), "range"]


def _column_means(values: Floats) -> Floats:
    means = values.mean(axis=0)
    gaps = np.isnan(means)
    if gaps.any():
        present = ~np.isnan(values)
        means = values.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)
    return means


def _pseudocount(values: Floats) -> float:
    """The detection limit: the typical smallest share that a sample reports."""
    smallest = values.min(axis=1, where=values > 0, initial=np.inf)
    return float(np.median(smallest[smallest < np.inf])) if smallest.min() < np.inf else 1.0


def _to_equal_widths(preparation: Preparation, values: Floats) -> Preparation:
    """Scale each feature to 0…1, or to unit variance; a constant one becomes 0."""
    centre = values.min(axis=0)
    width = values.max(axis=0) - centre
    varies = width > 1e-12 * np.abs(centre)
    if preparation.transform == "standard":
        centre = preparation.fill
        width = np.sqrt(squared_norms((values - centre).T) / len(values))
    scale = np.divide(1, width, out=np.zeros_like(width), where=varies)
    return replace(preparation, centre=centre, scale=scale)


def _with_attributes_weighed(preparation: Preparation, values: Floats) -> Preparation:
    """Scale the numeric attributes so that together they vary as much as an average marker."""
    markers, variances = preparation.markers, values.var(axis=0)
    extra = markers == ATTRIBUTE
    share = (variances[~extra].sum() or 1.0) / max(1, len(np.unique(markers[~extra]))) / extra.sum()
    scale = np.sqrt(share / np.where(np.ptp(values, axis=0) > 0, variances, np.inf))
    return replace(
        preparation, centre=np.where(extra, preparation.fill, 0), scale=np.where(extra, scale, 1)
    )
