"""How arrays × probes agree with each other. These figures describe; they change no feature."""

import hashlib

import numpy as np
import polars as pl

from .loess import dot
from .quantiles import column_medians

MOST_NEIGHBOURS = 20_000  # past this many arrays, the nearest is not sought
_BLOCK = 1024


def copies(values: np.ndarray, samples: pl.Series) -> pl.Series:
    """For each array, the first with exactly its values; NULL if that is itself."""
    first: dict[bytes, str] = {}  # by a digest in which every NaN is infinity
    found = [
        first.setdefault(hashlib.sha256(np.fmin(row, np.inf)).digest(), sample)
        for row, sample in zip(values, samples, strict=True)
    ]
    return pl.Series(
        [f if f != s else None for f, s in zip(found, samples, strict=True)], dtype=pl.String
    )


def agreement(values: np.ndarray, samples: pl.Series, groups: pl.Series) -> pl.DataFrame:
    """The correlations of `array_quality`. A masked probe counts as the median array's."""
    medians = np.nan_to_num(column_medians(values))
    units = np.empty(values.shape, np.float32)
    for unit, row in zip(units, values, strict=True):
        unit[:] = _unit(np.where(np.isnan(row), medians, row))
    columns = {
        "sample": samples,
        "median_correlation": units @ _unit(medians).astype(np.float32),
        "replicate_group": groups,
        "replicate_correlation": _with_replicates(units, groups),
        **_nearest(units, samples),
    }
    correlations = pl.col("^.*_correlation$")
    return pl.DataFrame(columns, nan_to_null=True).with_columns(correlations.clip(-1, 1))


def _unit(row: np.ndarray) -> np.ndarray:
    """Centred and of length one, so that a dot product is a correlation."""
    centred = row - row.mean()
    centred /= dot(centred, centred) ** 0.5 or 1
    return centred


def _with_replicates(units: np.ndarray, groups: pl.Series) -> np.ndarray:
    found = np.full(len(units), np.nan)
    members = groups.to_frame("group").with_row_index().drop_nulls().group_by("group").agg("index")
    for rows in members["index"].to_list():
        total = units[rows].sum(axis=0, dtype=float)
        for row in rows if len(rows) > 1 else ():
            found[row] = dot(units[row], _unit(total - units[row]))
    return found


def _nearest(units: np.ndarray, samples: pl.Series) -> dict[str, pl.Series | np.ndarray]:
    if not 2 <= len(units) <= MOST_NEIGHBOURS:
        return {}
    nearest, best = [], []
    for start in range(0, len(units), _BLOCK):
        correlations = units[start : start + _BLOCK] @ units.T
        np.fill_diagonal(correlations[:, start:], -np.inf)
        nearest.append(correlations.argmax(axis=1))
        best.append(correlations.max(axis=1))
    return {
        "nearest_sample": samples.gather(np.concatenate(nearest)),
        "nearest_correlation": np.concatenate(best),
    }
