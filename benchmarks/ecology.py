"""Ecology and reports."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.distance import pdist

from microprint.models.ecology.distances import distances

from .harness import Figure, Timing, microprint, process, timed

SIZES = ((108, 437, 0.11), (1500, 1500, 0.1))  # samples, features, share of cells above zero
VEGAN = """
suppressMessages(library(vegan))
x <- as.matrix(read.csv(commandArgs(TRUE)[1], row.names = 1))
out <- function(table) write.csv(table, tempfile())
h <- diversity(x)
out(cbind(specnumber(x), h, diversity(x, "simpson"), h / log(specnumber(x))))
all <- list(vegdist(decostand(x, "total")), vegdist(x, "jaccard", binary = TRUE),
            dist(decostand(x, "hellinger")))
for (d in all) {
  saveRDS(d, tempfile(), compress = FALSE)
  out(cmdscale(d, k = 10))
}
"""


def run(scratch: Path, data: Path | None) -> Iterator[Timing | Figure]:
    distances(_counts(5, 5, 1))  # compiles
    for size in SIZES:
        yield _beside_vegan(scratch / f"ecology{size[0]}", _counts(*size))
    for size in ((2000, 1000, 0.1), (2000, 100, 0.8)):
        yield _beside_scipy(_counts(*size))
    yield from _reports(scratch)


def _counts(samples: int, features: int, density: float) -> np.ndarray:
    """Simulated counts, with a few common features and many rare ones."""
    rng = np.random.default_rng(samples)
    present = rng.random((samples, features)) < rng.beta(0.5, 0.5 / density - 0.499, features)
    present[:, 0] = True
    return np.ceil(rng.lognormal(3, 1.5, present.shape)) * present


def _described(counts: np.ndarray) -> str:
    return f"{len(counts):,} × {counts.shape[1]:,}, {np.mean(counts == 0):.0%} zeros (simulated)"


def _beside_vegan(folder: Path, counts: np.ndarray) -> Timing:
    folder.mkdir()
    table, warehouse = folder / "counts.csv", folder / "warehouse"
    names = pl.DataFrame({"sample": [f"s{row}" for row in range(len(counts))]})
    names.hstack(pl.DataFrame(counts)).write_csv(table)
    microprint(warehouse, "ingest", "profiles", "d", table, "--samples-in", "rows")
    microprint(warehouse, "ecology", "d", "--where", "sample < 's2'")  # compiles
    ours = microprint(warehouse, "ecology", "d")
    job = f"`ecology`, features included: {_described(counts)}"
    if not shutil.which("Rscript"):
        print("No Rscript, so vegan is not timed.", file=sys.stderr)
        return Timing(job, ours.seconds, megabytes=ours.megabytes)
    (folder / "vegan.R").write_text(VEGAN)
    theirs = process(["Rscript", folder / "vegan.R", table])
    return Timing(job, ours.seconds, "vegan script", theirs.seconds, 2, ours.megabytes)


def _beside_scipy(counts: np.ndarray) -> Timing:
    shares = counts / counts.sum(axis=1, keepdims=True)

    def scipy() -> object:
        return pdist(shares, "braycurtis"), pdist(shares > 0, "jaccard"), pdist(np.sqrt(shares))

    job = f"The three distances, on one core: {_described(counts)}"
    ours = timed(lambda: distances(shares), repeats=2)
    return Timing(job, ours, "SciPy `pdist`", timed(scipy, repeats=2), 2)


def _reports(scratch: Path) -> Iterator[Timing]:
    warehouse, page = scratch / "demo", scratch / "report.html"
    microprint(warehouse, "demo", "--dir", scratch / "files")
    for name in ("soil-model", "strain-features", "ofrg-calls", "ofrg-tree", "tiling-transcripts"):
        made = microprint(warehouse, "report", name, "--output", page)
        job = f"`report` of the demo's {name}: {page.stat().st_size / 1e6:.2f} MB"
        yield Timing(job, made.seconds, megabytes=made.megabytes)
