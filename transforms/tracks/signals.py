"""What both kinds of track become: probes in axis order, with a log2 value for each sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import spans


@dataclass(frozen=True)
class Signals:
    """The RNA samples at each stage, a row a probe and a column a sample. NaN is missing.

    `probes` are spans of the axis: array probes, or bins of coverage. `raw` is log2, `corrected`
    is linear, and `normalized` is log2 and comparable between samples. `pooled` joins the
    samples. Arrays may have a log2 DNA `reference`; coverage has `bases`, pooled for each base,
    and the `source_bin` that its files were written in.
    """

    probes: np.ndarray
    raw: np.ndarray
    corrected: np.ndarray
    normalized: np.ndarray
    pooled: np.ndarray
    reference: np.ndarray | None = None
    bases: np.ndarray | None = None
    source_bin: int = 1

    @cached_property
    def axis(self) -> np.ndarray:
        """Where on the axis each probe counts as lying."""
        return middles(self.probes)

    @property
    def resolution(self) -> int:
        """The bases that one measured value spans: a probe, or a bin of the coverage files."""
        return int(np.median(spans.lengths(self.probes))) if self.bases is None else self.source_bin

    def expression(self, sample: int, probes: np.ndarray) -> np.ndarray:
        """Return a sample's log2 level in each span of probes. Reads are averaged as counts."""
        if self.bases is None:
            return spans.means(self.normalized[:, sample], probes)
        return np.log2(1 + spans.means(self.corrected[:, sample], probes).clip(0))


def middles(probes: np.ndarray) -> np.ndarray:
    """Return where on the axis each span counts as lying."""
    return probes[:, 0] + (spans.lengths(probes) - 1) // 2


def row_means(values: np.ndarray) -> np.ndarray:
    """Return each row's mean of the values present: NaN where there is none."""
    present = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        sums = values.sum(axis=1, dtype=np.float64, where=present)
        return sums / present.sum(axis=1, dtype=np.int32)


def pool(normalized: np.ndarray, conditions: Sequence[str | None]) -> np.ndarray:
    """Average replicates on the log scale, and conditions as if their RNA had been mixed."""
    means = [
        row_means(normalized.T[[each == condition for each in conditions]].T)
        for condition in dict.fromkeys(conditions)
    ]
    return np.log2(row_means(np.exp2(means).T))
