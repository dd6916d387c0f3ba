"""Arrays as rows of the warehouse's tables."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import polars as pl

from ...warehouse.columns import coded
from ...warehouse.intake import Batch
from ...warehouse.readers.matrix import ATTRIBUTES, Matrix
from ...warehouse.readers.scans import FULL_SCALE, Channel, Scan

_NOT_PRINTED = ["", "-", "empty"]


@dataclass(frozen=True)
class _Layout:
    rows: pl.DataFrame  # as `Scan.layout`
    name: str
    probes: pl.Series  # coded
    is_printed: np.ndarray


class Batches:
    """Makes one ingest's batches, on any thread. Each layout is worked out and listed once."""

    def __init__(self, marker: str) -> None:
        self._marker, self._lock = marker, Lock()
        self._latest: _Layout | None = None
        self._listed: set[str] = set()

    def of_scans(self, scans: Sequence[Scan], rows: pl.DataFrame) -> Batch:
        """Scans of one format and the same channels, whose layout is `rows`."""
        layout, listing = self._layout(rows)
        names, channels = [scan.sample for scan in scans], list(scans[0].channels)
        samples = {"sample": names, "marker": [self._marker] * len(scans)}
        measured = _stacked(scans)
        described = {
            "format": scans[0].format,
            "scale": "linear",
            "layout": layout.name,
            "spots": rows.height,
            "channels": ",".join(channels),
        }
        arrays = samples | {name: [value] * len(scans) for name, value in described.items()}
        cells = [(scan.sample, *cell) for scan in scans for cell in scan.attributes.items()]
        return Batch(
            pl.DataFrame(samples | {"path": [str(scan.path) for scan in scans]}),
            {
                "spots": self._spots(names, channels, layout, measured),
                "arrays": pl.DataFrame(arrays | _summaries(measured, layout.is_printed)),
                **listing,
            },
            pl.DataFrame(cells, ATTRIBUTES, orient="row"),
        )

    def of_matrix(self, matrix: Matrix, format_name: str, scale: str) -> Iterator[Batch]:
        """The matrix, a few arrays at a time."""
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
            samples = pl.DataFrame({"sample": matrix.samples[part], "marker": self._marker})
            arrays = samples.with_columns(**described)
            yield Batch(
                samples,
                {"measurements": matrix.long(self._marker, part), "arrays": arrays, **listing},
                matrix.attributes.join(samples, on="sample", how="semi"),
            )
            listing = {}

    def _layout(self, rows: pl.DataFrame) -> tuple[_Layout, dict[str, pl.DataFrame]]:
        """The layout, and its table if this is the first that the ingest sees of it."""
        if (latest := self._latest) and latest.rows.equals(rows):
            return latest, {}
        name = hashlib.sha256(rows.write_csv().encode()).hexdigest()[:16]
        positions, probes = np.arange(rows.height, dtype=np.int32), rows["probe"]
        is_printed = ~probes.str.to_lowercase().is_in(_NOT_PRINTED).to_numpy()
        self._latest = layout = _Layout(rows, name, coded(probes, positions), is_printed)
        with self._lock:
            if name in self._listed:
                return layout, {}
            self._listed.add(name)
        return layout, {"array_layouts": rows.with_columns(layout=pl.lit(name), position=positions)}

    def _spots(
        self, samples: list[str], channels: list[str], layout: _Layout, measured: Channel
    ) -> pl.DataFrame:
        sample, channel, position = np.indices(measured.flag.shape, np.uint32).reshape(3, -1)
        keys = {
            "sample": coded(samples, sample),
            "marker": coded([self._marker], np.zeros_like(sample)),
            "channel": coded(channels, channel),
            "position": position,
            "probe": layout.probes.gather(position),
        }
        values = {name: cube.ravel() for name, cube in measured._asdict().items()}
        flags = pl.Series(values["flag"]).cast(pl.Int32, strict=False)
        return pl.DataFrame(keys | values | {"flag": flags}, nan_to_null=True)


def _stacked(scans: Sequence[Scan]) -> Channel:
    """All that the scans measured, each field as arrays × channels × spots."""
    fields = zip(*(channel for scan in scans for channel in scan.channels.values()), strict=True)
    shape = len(scans), len(scans[0].channels), -1
    return Channel(*(np.concatenate(field).reshape(shape) for field in fields))


def _summaries(measured: Channel, is_printed: np.ndarray) -> dict[str, np.ndarray]:
    """The columns of `arrays` that sum up each array's spots."""

    def least(values: np.ndarray) -> np.ndarray:
        return values.min(axis=(1, 2), where=values > 0, initial=FULL_SCALE)

    def share(marks: np.ndarray) -> np.ndarray:
        return np.count_nonzero(marks.any(axis=1) & is_printed, axis=1) / max(is_printed.sum(), 1)

    return {
        "has_background": np.logical_not(np.isnan(measured.background).all(axis=(1, 2))),
        "least_intensity": np.minimum(least(measured.foreground), least(measured.background)),
        "flagged_share": share(measured.is_bad),
        "saturated_share": share(measured.is_saturated),
    }
