"""Raw traces."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from .harness import Figure, microprint

Peak = tuple[str, str, float, float]  # sample, dye, size, height

ANALYSED_TAG, NORMALIZATION = b"DATA\0\0\0\x09", 3


def run(scratch: Path, data: Path | None) -> Iterator[Figure]:
    if data is None:
        return
    folder = data / "profiles" / "traces"
    for channels in ("analysed", "raw"):
        files = copies(folder, scratch / channels, channels)
        microprint(scratch / "w", "ingest", "profiles", channels, *files)
        query = f"SELECT sample, dye, size, height FROM peaks WHERE dataset = '{channels}'"
        rows = json.loads(microprint(scratch / "w", "sql", query, "--format", "json").out)
        recall, precision, error = agreement(folder, [tuple(r.values()) for r in rows], channels)
        peaks = f"peaks of height 200 or more, {channels} channels"
        yield Figure(
            f"Peak Scanner's {peaks}, found within 0.25 bases",
            f"{recall:.1%}",
            "98%",
            recall >= 0.98,
        )
        yield Figure(
            f"Our {peaks}, that are Peak Scanner's", f"{precision:.1%}", "90%", precision >= 0.9
        )
        if channels == "analysed":
            yield Figure("Largest difference in height", f"{error:.1%}", "10%", error <= 0.1)


def copies(folder: Path, target: Path, channels: str) -> list[Path]:
    """The traces, with their analysed channels hidden if `channels` is "raw"."""
    target.mkdir()
    tag = ANALYSED_TAG if channels == "analysed" else ANALYSED_TAG.lower()
    for file in folder.glob("*.fsa"):
        (target / file.name).write_bytes(file.read_bytes().replace(ANALYSED_TAG, tag))
    return sorted(target.iterdir())


def agreement(folder: Path, ours: list[Peak], channels: str) -> tuple[float, float, float]:
    """The share of their peaks that we have, of ours that they have, and the worst height error."""
    scale = 1 if channels == "analysed" else NORMALIZATION
    ours = [(*peak[:3], peak[3] * scale) for peak in ours]
    with (folder / "peakscanner.csv").open() as file:
        rows = [row for row in list(csv.reader(file))[1:] if row[1] != "ORANGE"]
    theirs = [(row[0], row[1][0], float(row[3].strip("*")), float(row[4])) for row in rows]
    found, confirmed = _partners(theirs, ours), _partners(ours, theirs)
    errors = [abs(match[3] / peak[3] - 1) for peak, match in found if match]
    precision = sum(bool(match) for _, match in confirmed) / len(confirmed)
    return len(errors) / len(found), precision, max(errors)


def _partners(peaks: list[Peak], others: list[Peak]) -> list[tuple[Peak, Peak | None]]:
    return [
        (peak, next((o for o in others if o[:2] == peak[:2] and abs(o[2] - peak[2]) <= 0.25), None))
        for peak in peaks
        if peak[3] >= 200 and 60 <= peak[2] <= 600
    ]
