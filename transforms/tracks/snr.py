"""The signal-to-noise ratio of a processing stage."""

import numpy as np

from . import spans

MOST_PROBES = 20_000  # of each class


def snr(
    values: np.ndarray, positive: np.ndarray, background: np.ndarray
) -> dict[str, float | None]:
    """Return (positive mean - background mean) / mean SD over regions, and its three terms.

    Each region counts its values between its 2.5% and 97.5% quantiles.
    """
    high, low = (_moments(values, spans.thin(each, MOST_PROBES)) for each in (positive, background))
    sd = float(np.vstack([high, low])[:, 1].mean())
    top, bottom = float(high[:, 0].mean()), float(low[:, 0].mean())
    ratio = (top - bottom) / sd if sd > 1e-9 else None
    return {"positive_mean": top, "background_mean": bottom, "sd": sd, "snr": ratio}


def _moments(values: np.ndarray, regions: np.ndarray) -> np.ndarray:
    rows = []
    for first, last in regions:
        ordered = np.sort(values[first:last][np.isfinite(values[first:last])])
        trimmed = int(np.ceil(0.025 * (len(ordered) - 1))) if len(ordered) > 3 else 0
        if len(inner := ordered[trimmed : len(ordered) - trimmed]) > 1:
            rows.append((inner.mean(), inner.std(ddof=1)))
    return np.array(rows or [(0.0, 0.0)])
