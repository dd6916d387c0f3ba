"""Makes arrays comparable with a library. Given the baseline, each is normalized on its own."""

from dataclasses import dataclass

import numpy as np

from .loess import loess
from .quantiles import column_medians, fit_template, quantile_normalize, quantiles


@dataclass(frozen=True)
class Baseline:
    template: np.ndarray  # the library's value at each rank
    medians: np.ndarray  # its median at each probe


def normalize(
    values: np.ndarray, method: str, baseline: Baseline | None = None, *, average: str = "median"
) -> Baseline:
    """Normalize arrays × probes of log intensities in place: quantile, mean, iqr, loess or none.

    Returns the baseline. If none is given, it is fitted to these arrays, with that `average`.
    """
    medians = baseline.medians if baseline else column_medians(values)
    if method == "quantile":
        template = baseline.template if baseline else None
        return Baseline(quantile_normalize(values, template, average=average), medians)
    baseline = baseline or Baseline(fit_template(values, average=average), medians)
    if method == "mean":
        for row in values:
            row += baseline.template.mean() - np.nanmean(row)
    elif method == "iqr":
        _match_quartiles(values, baseline.template)
    elif method == "loess":
        for row in values:
            row -= loess(medians, row - medians)
    return baseline


def _match_quartiles(values: np.ndarray, template: np.ndarray) -> None:
    """Give each array the template's median and, if both have one, its interquartile range."""
    low, middle, high = np.quantile(template, [0.25, 0.5, 0.75])
    _, lows, middles, highs, _ = quantiles(values, 5).T
    spreads = highs - lows
    can_scale = (spreads > 0) & (high > low)
    values -= middles[:, None]
    values *= np.divide(high - low, spreads, out=np.ones(len(values)), where=can_scale)[:, None]
    values += middle
