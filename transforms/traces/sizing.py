"""A raw trace to sized peaks and a row of `trace_quality`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ...warehouse.readers.abif import Trace
from . import ladder, standards
from .detection import Peaks, find_peaks, subtract_baseline
from .standards import Standard


@dataclass(frozen=True)
class Sized:
    dyes: list[str]  # those that are not the ladder's; none if the ladder does not fit
    peaks: pl.DataFrame  # dye, size, height, area
    quality: dict[str, Any]


def size_trace(trace: Trace, standard: Standard | None) -> Sized:
    """Size by `standard`, else by the one that the file names, else by the known one that fits."""
    peaks = {
        dye: find_peaks(signal if trace.is_analysed else subtract_baseline(signal))
        for dye, signal in trace.channels.items()
    }
    ladder_dye, standard, fit = _find_ladder(
        peaks, standard or standards.named(trace.standard or "")
    )
    quality: dict[str, Any] = {
        "channels": "analysed" if trace.is_analysed else "raw",
        "standard": standard.name,
        "ladder_dye": ladder_dye,
        "fragments_expected": len(standard.sizes),
        "fragments_found": len(fit.sizes),
        "worst_residual": fit.worst_residual,
        "problem": fit.problem and f"its ladder does not fit {standard.name}: {fit.problem}",
    }
    del peaks[ladder_dye]
    used = ~np.isin(fit.sizes, standard.unused)
    scans, sizes = fit.scans[used], fit.sizes[used]
    if not fit.problem and len(sizes) < 3:
        quality["problem"] = f"{standard.name} leaves too few fragments to size by"
    frames = (
        [] if quality["problem"] else [_size(d, p, scans, sizes, trace) for d, p in peaks.items()]
    )
    if not frames:
        return Sized([], pl.DataFrame(), quality)
    sized = pl.concat(frames)
    quality |= {
        "min_size": sizes[0],
        "max_size": sizes[-1],
        "unsized_peaks": sum(len(found.scan) for found in peaks.values()) - sized.height,
        "saturated_peaks": sized["saturated"].sum(),
    }
    return Sized(list(peaks), sized.drop("saturated"), quality)


def _find_ladder(
    peaks: dict[str, Peaks], standard: Standard | None
) -> tuple[str, Standard, ladder.Fit]:
    """The best fit among the dyes that standards come in: orange, red, or the file's last."""
    dyes = [dye for dye in "OR" if dye in peaks] or [list(peaks)[-1]]
    known = (standards.named(name) for name in standards.GENESCAN)
    candidates = [standard] if standard else [found for found in known if found]
    fits = []
    for dye in dyes:
        fits += [(dye, tried, ladder.match(peaks[dye], tried)) for tried in candidates]
        if any(fit.problem is None for _, _, fit in fits):
            break
    return max(fits, key=lambda found: (found[2].problem is None, len(found[2].sizes)))


def _size(
    dye: str, peaks: Peaks, scans: np.ndarray, sizes: np.ndarray, trace: Trace
) -> pl.DataFrame:
    within = (peaks.scan >= scans[0]) & (peaks.scan <= scans[-1])
    before, after = (
        np.searchsorted(trace.off_scale, edge) for edge in (peaks.first, peaks.last + 1)
    )
    columns = {
        "size": ladder.local_southern(peaks.scan[within], scans, sizes).round(2),
        "height": peaks.height[within],
        "area": peaks.area[within],
        "saturated": (after > before)[within],
    }
    return pl.DataFrame(columns).with_columns(dye=pl.lit(dye))
