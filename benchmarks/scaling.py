"""Every analysis at 1, 10 and 100 times the papers' size."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from . import inputs
from .fingerprints import SCIPY_CALLS
from .harness import Figure, Timing, process
from .race import Bench, Peer, script

SCALES = (1, 10, 100)
SOIL = "d --label soil --group plot --features features"
ISOLATE = "d --label isolate --independent --features features"
LINEAR = "--average-by isolate --kernel linear --c 1 --transform none"

Rows = Iterator[Timing | Figure]


def run(scratch: Path, data: Path | None) -> Rows:
    for analysis in (profiles, arrays, clones):
        for scale in SCALES:
            (folder := scratch / "inputs").mkdir()
            yield from analysis(folder, scale)
            shutil.rmtree(folder)


def profiles(folder: Path, scale: int) -> Rows:
    """As Yang's Idaho soils: 30 plots in triplicate, with four markers."""
    inputs.profiles(folder, 30 * scale)
    bench = Bench(folder, f"{90 * scale:,} profiles")
    yield bench.race("ingest profiles d peaks.txt", script("tables.ingest_peaks"))
    yield bench.race("ingest samples d samples.csv", script("tables.ingest_table", "samples"))
    yield bench.race("features d --name features", script("tables.profile_features"))
    bench.run("export export")
    yield bench.race("export files --run features", script("tables.export_matrix"))
    yield bench.race(f"train {SOIL} --folds 10 --name model", script("learning.train_profiles"))
    yield from _predict(bench)
    yield bench.race(
        f"tune {SOIL} --folds 5 --log2c=0:8:4 --log2gamma=0:4:4", script("learning.tune")
    )
    yield bench.race(f"compare-markers {SOIL} --folds 3", script("learning.compare_markers"))
    yield bench.race("report features")


def arrays(folder: Path, scale: int) -> Rows:
    """As Doran's library: 25 isolates on 9 arrays each, of 390 probes."""
    inputs.arrays(folder, 390 * scale)
    bench = Bench(folder, f"225 × {390 * scale:,} probes")
    yield bench.race("ingest intensities d matrix.csv", script("tables.ingest_table", "matrix"))
    bench.run("ingest samples d samples.csv")
    yield bench.race("features d --name features", script("tables.array_features"))
    bench.run("export export")
    yield bench.race(f"train {ISOLATE} --folds 3 --name model", script("learning.train_arrays"))
    yield from _predict(bench)
    if scale > 1:  # the section on panels has the paper's size
        yield bench.race(f"rank-features {ISOLATE} --folds 3", script("learning.rank_features"))
    yield bench.race(f"ablate {ISOLATE} {LINEAR} --folds 3", script("learning.ablate"))
    replicates = f"compare-replicates {ISOLATE} {LINEAR} --draws 4"
    yield bench.race(replicates, script("learning.compare_replicates"))
    if scale == 1:  # it reads no features
        sensitivity = "sensitivity model --against dna_ng"
        yield bench.race(sensitivity, script("others.sensitivity", by="SciPy script"))


def clones(folder: Path, scale: int) -> Rows:
    """As Jampachaisri's library: 1,464 clones × 27 probes, with 65 controls."""
    inputs.clones(folder, 1464 * scale)
    bench = Bench(folder, f"{1464 * scale:,} clones")
    matrix = "ingest intensities d matrix.csv --scale linear"
    yield bench.race(matrix, script("tables.ingest_table", "matrix"))
    if scale == 1:  # these files do not grow with the library
        yield bench.race(
            "ingest controls d controls.csv", script("tables.ingest_table", "controls")
        )
        yield bench.race("ingest probes d probes.csv", script("tables.ingest_table", "probes"))
    else:
        bench.run("ingest controls d controls.csv")
    if scale == 10:  # the section on clones has 1,464 and 100,000
        yield bench.race(
            "call d --name calls",
            Peer(
                "SciPy script",
                [sys.executable, "-c", SCIPY_CALLS, "matrix.csv", "controls.csv", "out"],
            ),
        )
        yield bench.race("compare-calls d", script("others.tree", by="one tree by fastcluster"))
        yield bench.race("cluster calls --name tree", script("others.tree", by="fastcluster"))
        bench.run("call d --method gamma --name gamma")
        bench.run("cluster gamma --name other")
        yield bench.race("compare-trees tree other")
    references = Bench(folder, f"{1464 * scale // 10:,} genes")
    yield references.race("ingest sequences d references.fasta", script("tables.ingest_fasta"))


def _predict(bench: Bench) -> Rows:
    if (bench.folder / "w" / "runs" / "model").exists():
        process(script("learning.fit").command, cwd=bench.folder)
        yield bench.race("predict model d", script("learning.predict"))
