"""Arrays as rows of the warehouse's tables."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock

import numpy as np
import polars as pl

from ...warehouse.columns import coded
from ...warehouse.intake import Batch
from ...warehouse.readers.matrix import ATTRIBUTES, Matrix
from ...warehouse.readers.scans import FULL_SCALE, Scan


@dataclass(frozen=True)
class _Layout:
    rows: pl.DataFrame  # as `Scan.layout`
    name: str
    keys: pl.DataFrame  # marker, position and probe, as columns of `spots`
    is_printed: np.ndarray


class Batches:
    """Makes one ingest's batches, on any thread. Each layout is worked out and listed once."""

    def __init__(self, marker: str) -> None:
        self._marker, self._lock = marker, Lock()
        self._latest: _Layout | None = None
        self._listed: set[str] = set()

    def of_scan(self, scan: Scan, sample: str) -> Batch:
        layout, listing = self._layout(scan.layout)
        channels = scan.channels.values()
        intensities = [values for c in channels for values in (c.foreground, c.background)]

        def share(marks: list[np.ndarray]) -> float:
            return (np.any(marks, axis=0) & layout.is_printed).sum() / max(
                layout.is_printed.sum(), 1
            )

        keys = {"sample": [sample], "marker": [self._marker]}
        array = {
            "format": scan.format,
            "scale": "linear",
            "layout": layout.name,
            "spots": scan.layout.height,
            "channels": ",".join(scan.channels),
            "has_background": not all(np.isnan(c.background).all() for c in channels),
            "least_intensity": min(v.min(where=v > 0, initial=FULL_SCALE) for v in intensities),
            "flagged_share": share([channel.is_bad for channel in channels]),
            "saturated_share": share([channel.is_saturated for channel in channels]),
        }
        arrays = pl.DataFrame(keys | {name: [value] for name, value in array.items()})
        cells = [(sample, name, value) for name, value in scan.attributes.items()]
        return Batch(
            arrays[list(keys)],
            {"spots": _spots(scan, sample, layout), "arrays": arrays, **listing},
            pl.DataFrame(cells, ATTRIBUTES, orient="row"),
        )

    def of_matrix(self, matrix: Matrix, format_name: str, scale: str) -> Iterator[Batch]:
        names = pl.Series(matrix.features)
        first = names.str.replace(r" \(\d+\)$", "")  # a repeated name is a duplicate spot
        probes = first.zip_with(first.is_in(names.implode()), names)
        layout, listing = self._layout(pl.DataFrame({"probe": probes, "is_control": False}))
        described = {
            "format": pl.lit(format_name),
            "scale": pl.lit(scale),
            "layout": pl.lit(layout.name),
            "spots": len(names),
            "has_background": False,
        }
        for part in matrix.parts():
            samples = pl.DataFrame({"sample": part.samples, "marker": self._marker})
            arrays = samples.with_columns(**described)
            yield Batch(
                samples,
                {"measurements": part.long(self._marker), "arrays": arrays, **listing},
                matrix.attributes.join(samples, on="sample", how="semi"),
            )
            listing = {}

    def _layout(self, rows: pl.DataFrame) -> tuple[_Layout, dict[str, pl.DataFrame]]:
        """The layout, and its table if this is the first that the ingest sees of it."""
        if (latest := self._latest) and latest.rows.equals(rows):
            return latest, {}
        name = hashlib.sha256(rows.write_csv().encode()).hexdigest()[:16]
        positions, probes = np.arange(rows.height, dtype=np.int32), rows["probe"]
        keys = {
            "marker": _constant(self._marker, rows.height),
            "position": positions,
            "probe": coded(probes, positions),
        }
        is_printed = ~probes.str.to_lowercase().is_in(["", "-", "empty"]).to_numpy()
        self._latest = layout = _Layout(rows, name, pl.DataFrame(keys), is_printed)
        with self._lock:
            if name in self._listed:
                return layout, {}
            self._listed.add(name)
        return layout, {"array_layouts": rows.with_columns(layout=pl.lit(name), position=positions)}


def _spots(scan: Scan, sample: str, layout: _Layout) -> pl.DataFrame:
    frames, height = [], layout.rows.height
    for name, channel in scan.channels.items():
        columns = vars(channel) | {
            "sample": _constant(sample, height),
            "channel": _constant(name, height, among=[*scan.channels]),
            "flag": pl.Series(channel.flag).cast(pl.Int32, strict=False),
        }
        frames.append(layout.keys.hstack(pl.DataFrame(columns, nan_to_null=True)))
    return pl.concat(frames)


def _constant(text: str, height: int, *, among: list[str] | None = None) -> pl.Series:
    return pl.Series([text], dtype=pl.Enum(among or [text])).new_from_index(0, height)
