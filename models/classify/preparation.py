"""Imputation, transform and scaling of features: learned from training samples alone."""

from dataclasses import dataclass

import numpy as np

from .array_types import Floats, Ints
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
        prepared = _transformed(values, self.fill, self.transform, self.markers, self.pseudocount)
        prepared -= self.centre
        prepared *= self.scale
        return prepared


def prepare(samples: Samples, transform: str) -> tuple[Preparation, Floats]:
    """Learn a preparation from `samples`, and give their prepared values."""
    values, markers = samples.values, samples.markers
    fill = _column_means(values)
    pseudocount = _pseudocount(values[:, markers != ATTRIBUTE]) if transform == "clr" else 0.0
    prepared = _transformed(values, fill, transform, markers, pseudocount)
    centre, scale = np.zeros(len(markers)), np.ones(len(markers))
    if transform in ("range", "standard"):
        lowest = prepared.min(axis=0)
        width = prepared.max(axis=0) - lowest
        varies = width > 1e-12 * np.abs(lowest)
        centre = lowest if transform == "range" else fill.copy()
        prepared -= centre
        if transform == "standard":
            width = np.sqrt(np.einsum("ij,ij->j", prepared, prepared) / len(prepared))
        scale = np.divide(1, width, out=np.zeros_like(width), where=varies)
        prepared *= scale
    elif (markers == ATTRIBUTE).any():
        _weigh_attributes(prepared, markers, centre, scale)
    return Preparation(transform, markers, pseudocount, fill, centre, scale), prepared


def learns_nothing(samples: Samples, transform: str) -> bool:
    """Whether a sample's prepared values are the same whatever it is prepared with."""
    return (
        transform in ("none", "hellinger", "presence")
        and not (samples.markers == ATTRIBUTE).any()
        and not np.isnan(samples.values).any()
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


def _transformed(
    values: Floats, fill: Floats, transform: str, markers: Ints, pseudocount: float
) -> Floats:
    result = np.where(np.isnan(values), fill, values)
    if transform not in FOR_ABUNDANCES:
        return result
    for marker in np.unique(markers[markers != ATTRIBUTE]):
        own = markers == marker
        block = result[:, own]
        if transform == "hellinger":
            result[:, own] = np.sqrt(block)
        elif transform == "presence":
            result[:, own] = block > 0
        else:
            logs = np.log(block + pseudocount)
            result[:, own] = logs - logs.mean(axis=1, keepdims=True)
    return result


def _weigh_attributes(prepared: Floats, markers: Ints, centre: Floats, scale: Floats) -> None:
    """Scale the numeric attributes so that together they vary as much as an average marker."""
    extra = markers == ATTRIBUTE
    variances = prepared.var(axis=0)
    share = (variances[~extra].sum() or 1.0) / max(1, len(np.unique(markers[~extra]))) / extra.sum()
    varies = np.ptp(prepared[:, extra], axis=0) > 0
    centre[extra] = prepared[:, extra].mean(axis=0)
    scale[extra] = np.sqrt(share / np.where(varies, variances[extra], np.inf))
    prepared[:, extra] = (prepared[:, extra] - centre[extra]) * scale[extra]
