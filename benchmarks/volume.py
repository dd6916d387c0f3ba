"""Tracks and peaks by the million."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from . import inputs
from .harness import Figure, Timing
from .race import Bench, script

MOST_MEGABYTES = 4000

Rows = Iterator[Timing | Figure]


def run(scratch: Path, data: Path | None) -> Rows:
    for rows in (500_000, 5_000_000):
        yield from tracks(scratch / "tracks", rows)
    yield from _with_memory(tracks(scratch / "tracks", 50_000_000), "50 million track rows")
    yield small_files(scratch / "samples")
    yield from _with_memory(peaks(scratch / "peaks"), "10 million peaks")


def tracks(folder: Path, rows: int) -> Rows:
    folder.mkdir()
    inputs.coverage(folder, rows)
    bench = Bench(folder, f"{rows / 1e6:g}M bedGraph rows")
    yield bench.race("ingest tracks d *.bedgraph", script("tables.ingest_bedgraphs"))
    annotated = Bench(
        folder, f"{len((folder / 'genes.gff3').read_text().splitlines()) - 1:,} genes"
    )
    yield annotated.race("ingest annotation d genes.gff3", script("tables.ingest_gff"))
    yield bench.race(
        "transcripts d --name calls", script("others.transcripts", by="hmmlearn script")
    )
    view = "SELECT strand, avg(smoothed) FROM probe_track GROUP BY strand"
    peer = script("others.query", view, by="DuckDB on the catalog")
    yield bench.race(f"sql '{view}'", peer, job="`probe_track`", target=None)
    yield bench.race("export export --run calls")
    yield bench.race("check")
    shutil.rmtree(folder)


def peaks(folder: Path) -> Rows:
    folder.mkdir()
    inputs.profiles(folder, plots=8334, fragments=100)
    bench = Bench(folder, "10M peaks")
    yield bench.race("ingest profiles d peaks.txt", script("tables.ingest_peaks"))
    yield bench.race("features d", script("tables.profile_features"))
    shutil.rmtree(folder)


def small_files(folder: Path) -> Timing | Figure:
    folder.mkdir()
    inputs.profiles(folder, plots=300)
    table = pl.read_csv(whole := folder / "peaks.txt", separator="\t")
    whole.unlink()
    for (sample,), rows in table.group_by("Sample File Name"):
        rows.write_csv(folder / f"{sample}.txt", separator="\t")
    bench = Bench(folder, "900 files of one profile")
    return bench.race("ingest profiles d *.txt", script("tables.ingest_peaks"))


def _with_memory(rows: Rows, what: str) -> Rows:
    results = list(rows)
    yield from results
    peak = max(row.megabytes or 0 for row in results if isinstance(row, Timing))
    met = peak < MOST_MEGABYTES and all(isinstance(row, Timing) for row in results)
    yield Figure(f"Peak memory on {what}", f"{peak:,.0f} MB", "under 4 GB", met)
