"""Writes the signal at each stage of processing, and each stage's signal-to-noise ratio."""

import numpy as np
import polars as pl

from ...warehouse.draft import Draft
from .prepare import Prepared
from .signals import row_means
from .snr import snr

_PART_PROBES = 1 << 19  # that are located at a time, to bound memory


def write_stages(
    draft: Draft, prepared: Prepared, samples: list[str], smoothed: np.ndarray
) -> None:
    """Write `probe_signals` and `probe_profiles`. `smoothed` has NaN for a missing probe."""
    signals = prepared.signals
    probe = np.arange(len(signals.probes), dtype=np.int32)
    for column, sample in enumerate(samples):
        values = _floats(
            raw=signals.raw[:, column],
            corrected=signals.corrected[:, column],
            normalized=signals.normalized[:, column],
        )
        name = pl.lit(sample, pl.Enum([sample]))
        draft.write("probe_signals", values.with_columns(sample=name, probe=probe))
    profiles = _floats(
        reference=signals.reference,
        raw=row_means(signals.raw),
        signal=signals.pooled,
        smoothed=smoothed,
    )
    for part in profiles.with_columns(probe=probe).iter_slices(_PART_PROBES):
        places = prepared.layout.locate_coded(signals.probes[part["probe"].to_numpy()])
        draft.write("probe_profiles", places.hstack(part))


def write_snr(
    draft: Draft, stages: dict[str, np.ndarray], positive: np.ndarray, background: np.ndarray
) -> None:
    """Write `stage_snr`, measured on the given spans of each stage's values."""
    rows = [{"stage": name, **snr(values, positive, background)} for name, values in stages.items()]
    draft.write("stage_snr", rows)


def _floats(**columns: np.ndarray | None) -> pl.DataFrame:
    given = {name: each for name, each in columns.items() if each is not None}
    return pl.DataFrame(given, nan_to_null=True).cast(pl.Float32)
