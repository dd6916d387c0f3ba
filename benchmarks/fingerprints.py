"""Clone fingerprints.

Peers: SciPy's `pdist` with fastcluster, phangorn's `mast` in R, and a SciPy script for calls.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from microprint.cli.demo.fingerprints import hybridize
from microprint.models.fingerprints.codes import N
from microprint.models.fingerprints.probe_matching import match_probes
from microprint.models.fingerprints.tree import canonical
from microprint.models.fingerprints.tree_metrics import compare
from microprint.models.fingerprints.upgma import cluster_distances
from microprint.warehouse.readers.newick import NamedTree, parse_newick
from microprint.warehouse.readers.sequences import Record, read_sequences
from microprint.warehouse.writers.newick import newick

from .harness import Figure, Timing, microprint, process, timed

CONTROLS = 65
MATRIX = ("--samples-in", "rows", "--scale", "linear")

# pdist knows no N. Taking it for a third letter is cheaper than the paper's distance.
FASTCLUSTER = """
import sys, fastcluster, numpy, scipy.spatial.distance as d
calls = numpy.load(sys.argv[1])
calls = calls if calls.max() > 1 else calls.astype(bool)
fastcluster.linkage(d.pdist(calls, "hamming"), "average", preserve_input=False)
"""
SCIPY_CALLS = """
import sys, numpy as np, polars as pl
from scipy import stats
spots, controls = (pl.read_csv(path) for path in sys.argv[1:3])
def posterior(z, truth, new):
    z, power = stats.boxcox(z)
    new, classes = stats.boxcox(new, power), (z[truth == 0], z[truth == 1])
    p0, p1 = (
        len(c) * stats.t.pdf(new, len(c) - 1, c.mean(), c.std(ddof=1) * (1 + 1 / len(c)) ** 0.5)
        for c in classes
    )
    return p1 / (p0 + p1)
calls = {}
for probe in spots.columns[1:]:
    every, truth = np.maximum(spots[probe].to_numpy(), 1), controls[probe].to_numpy()
    z = every[: len(truth)]
    calls[probe] = posterior(z, truth, every)
    left_out = [posterior(np.delete(z, i), np.delete(truth, i), z[i]) for i in range(len(z))]
pl.DataFrame(calls).write_parquet(sys.argv[3])
"""
PHANGORN = """
suppressMessages(library(phangorn))
trees <- lapply(commandArgs(TRUE), read.tree)
seconds <- system.time(leaves <- mast(trees[[1]], trees[[2]], tree = FALSE, rooted = TRUE))
cat(seconds[["elapsed"]], length(leaves))
"""


def run(scratch: Path, data: Path | None) -> Iterator[Timing | Figure]:
    rng = np.random.default_rng(0)
    warm = _ingest(scratch / "warm", _library(rng, 200, 27), rng)
    for least in (0.5, 0.9):  # compile before anything is timed
        microprint(warm, "call", "d", "--min-probability", least, "--name", least)
        microprint(warm, "cluster", least)
    microprint(warm, "compare-calls", "d")
    yield from _calls(scratch, rng)
    yield from _clusters(scratch, rng)
    yield from _agreement(scratch, rng)
    if data:
        yield from _ecoli(scratch / "ecoli", data / "intensities/ecoli_calls")
        records = read_sequences(data / "intensities/sequences/ten_16s.100.fa.gz")
        for probes in (27, 40):
            yield from _identification(scratch / f"16s-{probes}", records, probes, rng)


def _library(rng: np.random.Generator, clones: int, probes: int) -> np.ndarray:
    """True fingerprints of clones from a tenth as many taxa, of unequal abundance."""
    taxa = (rng.random((clones // 10, probes)) < 0.4).astype(np.int8)
    abundance = rng.lognormal(0, 1, len(taxa))
    return taxa[rng.choice(len(taxa), clones, p=abundance / abundance.sum())]


def _ingest(folder: Path, truth: np.ndarray, rng: np.random.Generator) -> Path:
    """Make a warehouse with the dataset `d`, whose first clones are the controls."""
    folder.mkdir()
    names = pl.DataFrame({"clone": [f"c{i}" for i in range(len(truth))]})
    for name, values in (("spots", hybridize(truth, rng)), ("controls", truth[:CONTROLS])):
        matrix = pl.DataFrame(values, [f"p{j}" for j in range(truth.shape[1])], orient="row")
        names.head(len(values)).hstack(matrix).write_csv(folder / f"{name}.csv")
    microprint(folder / "w", "ingest", "intensities", "d", folder / "spots.csv", *MATRIX)
    microprint(folder / "w", "ingest", "controls", "d", folder / "controls.csv")
    return folder / "w"


def _sql(warehouse: Path, query: str) -> pl.DataFrame:
    return pl.DataFrame(json.loads(microprint(warehouse, "sql", query, "--format", "json").out))


def _calls(scratch: Path, rng: np.random.Generator) -> Iterator[Timing]:
    for clones, probes in ((1464, 27), (100_000, 40)):
        folder, size = scratch / f"calls-{clones}", f"{clones:,} × {probes} simulated"
        warehouse = _ingest(folder, _library(rng, clones, probes), rng)
        ours = microprint(warehouse, "call", "d", "--name", "calls")
        files = (folder / name for name in ("spots.csv", "controls.csv", "calls.parquet"))
        peer = process([sys.executable, "-c", SCIPY_CALLS, *files])
        job = f"`call` with leave-one-out, {size}"
        yield Timing(job, ours.seconds, "SciPy script", peer.seconds, 2, ours.megabytes)
        for command, source in (("compare-calls", "d"), ("cluster", "calls")):
            ours = microprint(warehouse, command, source)
            yield Timing(f"`{command}`, {size}", ours.seconds, megabytes=ours.megabytes)


def _clusters(scratch: Path, rng: np.random.Generator) -> Iterator[Timing | Figure]:
    """Unrelated clones are the hard case: no two are identical, and none are close."""
    libraries = {
        "clones of 2,000 taxa": _library(rng, 20_000, 40),
        "unrelated clones": rng.integers(0, 2, (20_000, 40), np.int8),
    }
    for number, (kind, truth) in enumerate(libraries.items()):
        folder = scratch / f"tree-{number}"
        warehouse = _ingest(folder, truth, rng)
        for least, target in ((0.5, 5), (0.9, 2)):
            microprint(warehouse, "call", "d", "--min-probability", least, "--name", least)
            query = f"SELECT coalesce(call, {N}) FROM calls WHERE run = '{least}'"
            calls = _sql(warehouse, f"{query} ORDER BY sample, probe").to_numpy().reshape(-1, 40)
            np.save(folder / "calls.npy", calls)
            ours = microprint(warehouse, "cluster", least)
            peer = process([sys.executable, "-c", FASTCLUSTER, folder / "calls.npy"])
            job = f"`cluster`, 20,000 × 40 simulated {kind}, {(calls == N).mean():.0%} N"
            yield Timing(
                job, ours.seconds, "pdist and fastcluster", peer.seconds, target, ours.megabytes
            )
    warehouse = _ingest(scratch / "large", rng.integers(0, 2, (100_000, 40), np.int8), rng)
    microprint(warehouse, "call", "d", "--name", "calls")
    ours = microprint(warehouse, "cluster", "calls")
    what = "Peak memory of `cluster`, 100,000 × 40 simulated unrelated clones, fully called"
    value = f"{ours.megabytes:,.0f} MB, in {ours.seconds:.3g} s"
    yield Figure(what, value, "under 2 GB", ours.megabytes < 2000)


def _agreement(scratch: Path, rng: np.random.Generator) -> Iterator[Timing]:
    """Two binary trees of the same 1,464 points, under different noise."""
    points, paths = rng.normal(size=(1464, 6)), [scratch / "a.nwk", scratch / "b.nwk"]
    for path in paths:
        seen = points + rng.normal(0, 0.1, points.shape)
        tree = cluster_distances(np.linalg.norm(seen[:, None] - seen, axis=2))
        leaves = {f"t{i}": i for i in range(tree.leaves)}
        path.write_text(newick(NamedTree(tree.parent.tolist(), tree.lengths.tolist(), leaves)))
    (scratch / "mast.R").write_text(PHANGORN)
    peer = process(["Rscript", scratch / "mast.R", *paths])
    seconds, agree = map(float, peer.out.split())
    named = [parse_newick(path.read_text(), path.name) for path in paths]

    def agreement(rooted: bool) -> float:
        trees = (canonical(t.parent, {n: int(s[1:]) for s, n in t.leaves.items()}) for t in named)
        return compare(*trees, rooted=rooted).metrics["agree"]

    if agreement(True) != agree:
        raise RuntimeError(f"phangorn finds {agree} agreeing leaves, and we {agreement(True)}")
    for kind, target in (("Rooted", 50), ("Unrooted", 1)):
        ours = timed(lambda kind=kind: agreement(kind == "Rooted"), repeats=3)
        job = f"{kind} agreement, 1,464 simulated leaves, without start-up"
        yield Timing(job, ours, "phangorn's rooted `mast`", seconds, target)
    ours = microprint(scratch / "trees", "compare-trees", *paths)
    job = "`compare-trees` on the same files"
    yield Timing(job, ours.seconds, "Rscript with phangorn", peer.seconds, 2, ours.megabytes)


def _ecoli(warehouse: Path, folder: Path) -> Iterator[Figure]:
    microprint(warehouse, "ingest", "intensities", "d", folder / "intensities.csv", *MATRIX)
    microprint(warehouse, "ingest", "controls", "d", folder / "controls.csv")
    microprint(warehouse, "compare-calls", "d", "--truth", folder / "truth.csv")
    scores = _sql(
        warehouse, "SELECT method, error, uncalled FROM method_scores WHERE basis = 'truth'"
    )
    for method, error, uncalled in scores.rows():
        target = ("at most 13%, no N", error <= 0.13 and not uncalled) if method == "normal" else ()
        what = f"ecoli_calls, error on the clones that are no controls, `{method}`"
        yield Figure(what, f"{error:.1%} of calls; {uncalled:.0%} N", *target)


def _design(sequences: list[str], probes: int, rng: np.random.Generator) -> list[str]:
    """Choose 10-mers one by one, each to part the most pairs that the others barely part."""
    candidates = []
    while len(candidates) < 3000:
        sequence = sequences[rng.integers(len(sequences))]
        start = rng.integers(len(sequence) - 10)
        if set(oligo := sequence[start : start + 10]) <= set("ACGT"):
            candidates.append(oligo)
    sites = match_probes(sequences[:1000], candidates) == 1
    a, b = rng.integers(len(sites), size=(2, 20_000))
    parted, weight, chosen = (sites[a] != sites[b]).astype(np.float32), np.ones(len(a), "f"), []
    for _ in range(probes):
        gains = weight @ parted
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        weight /= 1 + parted[:, chosen[-1]]
    return [candidates[k] for k in chosen]


def _identification(
    folder: Path, records: list[Record], probes: int, rng: np.random.Generator
) -> Iterator[Figure]:
    """A fifth of the sequences become clones. Probes are designed on the rest, the references."""
    shuffled = [records[i] for i in rng.permutation(len(records))]
    held_out, references = shuffled[: len(records) // 5], shuffled[len(records) // 5 :]
    oligos = _design([record.sequence for record in references], probes, rng)
    truth = match_probes([record.sequence for record in held_out], oligos) == 1
    warehouse = _ingest(folder, truth.astype(np.int8), rng)
    (folder / "probes.fa").write_text("".join(f">p{j}\n{o}\n" for j, o in enumerate(oligos)))
    columns = [{"name": r.name, "sequence": r.sequence, **dict(r.lineage)} for r in references]
    pl.DataFrame(columns).write_csv(folder / "references.csv")
    microprint(warehouse, "ingest", "probes", "d", folder / "probes.fa")
    microprint(warehouse, "ingest", "sequences", "d", folder / "references.csv")
    microprint(warehouse, "call", "d", "--name", "calls")
    microprint(warehouse, "cluster", "calls")
    error = _sql(
        warehouse,
        "SELECT value FROM metrics WHERE metric = 'leave_one_out_error' AND class IS NULL",
    )
    found = _sql(warehouse, "SELECT genus, family FROM identifications ORDER BY sample[2:]::INT")
    for rank in found.columns:
        named = found[rank].to_numpy()[CONTROLS:]
        actual = np.array([dict(record.lineage)[rank] for record in held_out[CONTROLS:]])
        present = np.isin(actual, [dict(record.lineage)[rank] for record in references])
        right, unnamed = (named == actual).mean(), found[rank][CONTROLS:].is_null().mean()
        yield Figure(
            f"{rank.capitalize()} of {len(named)} held-out 16S sequences, {probes} probes, "
            f"simulated noise ({error.item():.1%} of calls wrong)",
            f"{right:.1%} right, {1 - right - unnamed:.1%} wrong, {unnamed:.1%} unnamed; "
            f"the references hold the {rank} of {present.mean():.1%}",
        )
