"""ABIF traces (.fsa) from Applied Biosystems capillary sequencers."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..messages import file_error

MAGIC = b"ABIF"

# Dye, and the numbers of its raw and analysed DATA tags.
_CHANNELS = (
    ("B", 1, 9),
    ("G", 2, 10),
    ("Y", 3, 11),
    ("R", 4, 12),
    ("O", 105, 205),
    ("P", 106, 206),
)
_DESCRIPTIONS = {"sample_name": "SpNm1", "plate": "CTNM1", "well": "TUBE1"}
_FEWEST_SCANS = 100
_FULL_SCALE = 32767


@dataclass(frozen=True)
class Trace:
    channels: dict[str, np.ndarray]  # fluorescence by scan, for each dye
    is_analysed: bool  # the instrument already took off the baseline
    off_scale: np.ndarray  # scans at which the detector saturated
    standard: str | None  # the size standard that the file names
    attributes: dict[str, str]


def read_trace(path: Path, content: bytes) -> Trace:
    """The analysed channels if the file has them all, and otherwise the raw ones."""
    from Bio.SeqIO.AbiIO import AbiIterator

    try:
        tags: Any = next(AbiIterator(io.BytesIO(content))).annotations["abif_raw"]
    except Exception:  # a damaged directory fails in many ways
        raise file_error(
            path, None, "this ABIF file is truncated or damaged. Copy it again."
        ) from None
    raw = {dye: _channel(tags, number) for dye, number, _ in _CHANNELS}
    analysed = {dye: _channel(tags, number) for dye, _, number in _CHANNELS}
    raw, analysed = ({d: c for d, c in found.items() if c is not None} for found in (raw, analysed))
    is_analysed = analysed.keys() >= raw.keys()
    channels = analysed if is_analysed else raw
    if len(channels) < 2 or len({len(channel) for channel in channels.values()}) > 1:
        problem = "it has no whole fragment trace, with a sample dye and a ladder. Export it again."
        raise file_error(path, None, problem)
    clipped = [np.flatnonzero(channel >= _FULL_SCALE) for channel in raw.values()]
    return Trace(
        channels,
        is_analysed,
        np.unique(
            np.concatenate([_numbers(tags.get("Satd1")), _numbers(tags.get("OfSc1")), *clipped])
        ),
        _text(tags.get("StdF1")),
        {name: text for name, tag in _DESCRIPTIONS.items() if (text := _text(tags.get(tag)))},
    )


def _channel(tags: dict[str, Any], number: int) -> np.ndarray | None:
    """A DATA tag, with the values too large for it put back from the overflow tags."""
    signal = _numbers(tags.get(f"DATA{number}")).astype(float)
    scans, values = (_numbers(tags.get(f"Ovr{part}{number}")) for part in "IV")
    if len(scans) == len(values) and ((scans >= 0) & (scans < len(signal))).all():
        signal[scans] = values
    return signal if len(signal) >= _FEWEST_SCANS else None


def _numbers(tag: object) -> np.ndarray:
    values = tag if isinstance(tag, tuple) else (tag,)
    return np.array(values if values and isinstance(values[0], int) else [], np.int64)


def _text(tag: object) -> str | None:
    return tag.decode(errors="replace").strip("\0 ") or None if isinstance(tag, bytes) else None
