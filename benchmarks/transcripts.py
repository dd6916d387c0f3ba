"""Transcripts."""

import logging
import runpy
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.svm import SVR

from microprint.models.transcripts import hmsvm, states
from microprint.transforms.tracks import reference, spans
from microprint.transforms.tracks.svr import smooth
from microprint.transforms.tracks.vsn import vsn

from . import transcripts_reads as reads
from . import transcripts_simulated as simulated
from .harness import Figure, Timing, microprint, timed

SEEDS = range(100, 105)
PROBES = 20_000
LIBRARIES = {
    "stranded": reads.Library(),
    "25% leakage": reads.Library(leak=0.25),
    "unstranded, 5% DNA": reads.Library(depth=200, dna=0.05, stranded=False),
    "a tenth of the depth": reads.Library(depth=6),
}
ORACLE = Path(__file__).parent.parent / "tests" / "oracles" / "reference_normalization"


def run(scratch: Path, data: Path | None) -> Iterator[Timing | Figure]:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    yield normalization()
    yield from one_level()
    yield from varied_levels()
    yield from libraries(scratch)
    if data:
        yield from pneumococcus(scratch, data)
    yield from inner_loops()
    yield from whole_command(scratch)


def normalization() -> Figure:
    given = np.loadtxt(ORACLE / "input.tsv", skiprows=1)
    theirs = np.genfromtxt(ORACLE / "tilingArray.tsv", skip_header=1)
    dna = np.log2(given[:, 3:6]).mean(axis=1)
    ours, kept = vsn(reference.correct(given[:, :3], dna, given[:, 6] > 0)), ~reference.too_dim(dna)
    r = np.corrcoef(ours[kept].ravel(), theirs[kept].ravel())[0, 1]
    return Figure(
        "Normalization against tilingArray, simulated arrays: r", f"{r:.5f}", "≥ 0.999", r >= 0.999
    )


def one_level() -> Iterator[Figure]:
    for snr, size in product((0.5, 1, 2), (10, 30, 100)):
        scores = _scores((snr, snr), size)
        ours = scores.pop("ours")
        best = max(scores, key=lambda peer: scores[peer][:, 1].mean())
        yield Figure(
            f"Simulated, SNR {snr}, segments of {size} probes: accuracy and Youden's J "
            "(95% intervals)",
            f"{_interval(ours[:, 0])}, J {_interval(ours[:, 1])}; best peer, {best}: "
            f"{_interval(scores[best][:, 0])}, J {_interval(scores[best][:, 1])}",
            "J ≥ the peer's − 0.02",
            ours[:, 1].mean() >= scores[best][:, 1].mean() - 0.02,
        )


def varied_levels() -> Iterator[Figure]:
    for size in (20, 100):
        errors = {name: 1 - rows[:, 0].mean() for name, rows in _scores((1, 8), size).items()}
        what = f"Simulated, SNR 1 to 8, segments of {size} probes: wrong probes, beside"
        for peer, share, target in (
            ("2-state HMM", 0.5, "≤ half"),
            ("6-state HMM", 1, "fewer (aim)"),
        ):
            value = f"{errors['ours']:.2%} against {errors[peer]:.2%}"
            yield Figure(
                f"{what} the {peer}", value, target, errors["ours"] <= share * errors[peer]
            )


def libraries(scratch: Path) -> Iterator[Figure]:
    for number, (name, library) in enumerate(LIBRARIES.items()):
        counts = Counter()
        for seed in SEEDS[:3]:
            units, folder = reads.genome(seed), scratch / f"library-{number}-{seed}"
            folder.mkdir()
            genes, *tracks = reads.write(folder, units, reads.coverage(units, library, seed))
            microprint(folder / "warehouse", "ingest", "tracks", "d", *tracks)
            microprint(folder / "warehouse", "ingest", "annotation", "d", genes)
            microprint(folder / "warehouse", "transcripts", "d", "--name", "calls")
            microprint(folder / "warehouse", "export", folder / "calls", "--run", "calls")
            counts += reads.tally(units, folder / "calls" / "transcripts.bed")
        kinds = ("expressed", "silent", "antisense")
        called = [f"{counts[f'{kind} called']:,} of {counts[kind]:,}" for kind in kinds]
        yield Figure(
            f"Simulated RNA-seq, {name}: expressed genes, silent genes and antisense RNAs called; "
            "false calls",
            f"{', '.join(called)}; {counts['false calls']}",
        )


def pneumococcus(scratch: Path, data: Path) -> Iterator[Figure]:
    folder, warehouse = data / "tracks" / "d39v", scratch / "d39v"
    microprint(warehouse, "ingest", "tracks", "d39v", *folder.glob("*.bw"))
    microprint(warehouse, "ingest", "annotation", "d39v", *folder.glob("*.gff.gz"), "--circular")
    microprint(warehouse, "transcripts", "d39v", "--name", "calls")
    microprint(warehouse, "export", scratch / "calls", "--run", "calls")
    score = runpy.run_path(str(data.parent / "tools" / "score_transcripts.py"))["score"]
    middle = 2_046_572 // 2
    for part, low, high in (
        ("whole genome", 0, np.inf),
        ("first half, used in development", 0, middle),
        ("second half", middle, np.inf),
    ):
        for bed in (scratch / "calls" / "transcripts.bed", *(folder / "truth").glob("*.bed")):
            rows = [line for line in bed.read_text().splitlines() if line.count("\t") >= 5]
            kept = [line for line in rows if low < int(line.split("\t")[2]) <= high]
            (scratch / bed.name).write_text("\n".join(kept))
        found = score(scratch / "transcripts.bed", scratch)
        calls = len((scratch / "transcripts.bed").read_text().splitlines())
        what = f"*S. pneumoniae* D39V, {part}"
        for key, least, aim in (("start", 0.62, 0.78), ("operon", 0.50, 0.70)):
            f1 = found[f"{key}_f1"]
            target = f"≥ {least:.2f} (the aim of {aim:.2f} is {'met' if f1 >= aim else 'missed'})"
            yield Figure(f"{what}: {key} F1", f"{f1:.3f}", target, f1 >= least)
        ignored = calls - found["scored_calls"]
        yield Figure(f"{what}: calls that the scorer ignores", f"{ignored:,} of {calls:,}")


def inner_loops() -> Iterator[Timing]:
    small = simulated.simulate(20_000, (1, 8), 100, 0)
    ours = timed(lambda: smooth(small.position, small.signal, simulated.BANDWIDTH), repeats=3)
    yield Timing("SVR, 20,000 simulated probes", ours, "scikit-learn", _svr_seconds(20_000), 100)

    track = simulated.simulate(200_000, (1, 8), 100, 0)
    profile = track.profile()
    features = states.features_of(profile, states.learn(profile)[0].levels)
    labels = spans.cover(profile.genes, len(features)).astype(np.int8)
    sequences = spans.chop(profile.chains, states.SEQUENCE_PROBES)

    def train_and_decode() -> None:
        weights = hmsvm.train(features, labels, sequences, cost=states.COST, passes=states.PASSES)
        hmsvm.decode(weights, features, profile.chains)

    jobs = {
        "HM-SVM training and decoding": timed(train_and_decode, repeats=3),
        "The same with features and screening": timed(lambda: states.learn(profile), repeats=3),
    }
    for count in (2, 6):
        theirs = timed(lambda count=count: simulated.hmm(track, count))
        for job, seconds in jobs.items():
            peer = f"hmmlearn, {count} states"
            yield Timing(f"{job}, 200,000 simulated probes", seconds, peer, theirs, 3)


def whole_command(scratch: Path) -> Iterator[Timing | Figure]:
    runs = []
    for probes in (400_000, 4_000_000):
        warehouse = scratch / f"arrays-{probes}"
        table, genes = simulated.write_arrays(scratch, probes)
        microprint(warehouse, "ingest", "tracks", "arrays", table)
        microprint(warehouse, "ingest", "annotation", "arrays", genes)
        if not runs:
            microprint(warehouse, "transcripts", "arrays", "--seed", 1)  # compiles
        runs.append(microprint(warehouse, "transcripts", "arrays"))
    small, large = runs
    job = "`transcripts`, {:,} simulated probes × 6 arrays"
    peer = "scikit-learn's SVR alone, on 10,000 probes"
    yield Timing(job.format(400_000), small.seconds, peer, _svr_seconds(10_000), 1, small.megabytes)
    yield Timing(job.format(4_000_000), large.seconds, megabytes=large.megabytes)
    memory, growth = small.megabytes, large.seconds / small.seconds
    yield Figure(f"{job.format(400_000)}: peak memory", f"{memory:.0f} MB", "< 1 GB", memory < 1000)
    yield Figure(
        "`transcripts`: time for ten times the probes", f"{growth:.1f}×", "≤ 12×", growth <= 12
    )


def _scores(snr: tuple[float, float], size: int) -> dict[str, np.ndarray]:
    """Return each method's accuracy and J, a row for each seed."""
    rows: dict[str, list[tuple[float, float]]] = {}
    for seed in SEEDS:
        track = simulated.simulate(PROBES, snr, size, seed)
        truth = track.level > 0
        calls = {
            "ours": states.learn(track.profile())[2],
            **{f"{count}-state HMM": simulated.hmm(track, count) for count in (2, 6)},
            **{
                f"ruptures, penalty {p}": simulated.segmentation(track, p)
                for p in simulated.PENALTIES
            },
        }
        for name, called in calls.items():
            youden = called[truth].mean() - called[~truth].mean()
            rows.setdefault(name, []).append((np.mean(called == truth), youden))
    return {name: np.array(each) for name, each in rows.items()}


def _interval(values: np.ndarray) -> str:
    return f"{values.mean():.3f} ± {stats.t.ppf(0.975, len(values) - 1) * stats.sem(values):.3f}"


def _svr_seconds(probes: int) -> float:
    track = simulated.simulate(probes, (1, 8), 100, 0)
    column, model = track.position[:, None], SVR(gamma=0.5 / simulated.BANDWIDTH**2, tol=0.01)
    return timed(lambda: model.fit(column, track.signal).predict(column))
