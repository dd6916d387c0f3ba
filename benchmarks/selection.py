"""Panels and replicates."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_selection import RFE, RFECV
from sklearn.svm import SVC

from microprint.cli.demo import arrays as demo
from microprint.cli.demo.tour import SEED
from microprint.models.classify.elimination import Elimination, rank
from microprint.models.classify.question import Question
from microprint.models.classify.samples import Samples
from microprint.models.classify.study import load_study
from microprint.warehouse.store import Warehouse

from .harness import Figure, Timing, microprint, timed

ISOLATE = ("--label", "isolate", "--independent")
PAPER = ("--kernel", "linear", "--c", 1, "--transform", "range")
NOISE_SEEDS = 5
PLANTED = 10


def run(scratch: Path, data: Path | None) -> Iterator[Timing | Figure]:
    yield from _demo(scratch)
    yield from _larger()
    yield from _noise(scratch)
    yield from _planted(scratch)
    if data:
        yield from _hitchip(scratch / "hitchip", data / "intensities" / "hitchip")


def _table(root: Path, run: str, table: str) -> pl.DataFrame:
    return pl.read_parquet(root / "runs" / run / f"{table}.parquet")


def _accuracy(root: Path, run: str) -> float:
    metrics = _table(root, run, "metrics")
    return metrics.filter(pl.col("class").is_null(), metric="accuracy")["value"].item()


def _race(samples: Samples, step: int, job: str) -> Iterator[Timing | Figure]:
    """One elimination by each, with the same rounds and the same C."""
    sizes = [*range(samples.values.shape[1], 1, -step), 1]
    plan = Elimination("none", 1.0, sizes)
    peer = RFE(SVC(kernel="linear"), n_features_to_select=1, step=step)
    ours, seconds = rank(samples, plan), timed(lambda: rank(samples, plan), repeats=3)
    theirs = timed(lambda: peer.fit(samples.values, samples.classes))
    yield Timing(job, seconds, "RFE(SVC)", theirs, 10 if step == 1 else 2)
    best = sizes[-min(40, len(sizes) // 4)]
    shared = np.isin(ours[:best], np.argsort(peer.ranking_)[:best]).sum()
    yield Figure(f"{job}: best probes shared with RFE(SVC)", f"{shared} of {best}")


def _demo(scratch: Path) -> Iterator[Timing | Figure]:
    root = scratch / "demo"
    demo.simulate(scratch, np.random.default_rng(SEED))
    microprint(root, "ingest", "intensities", "strains", *sorted(scratch.glob("library/*.gpr")))
    microprint(root, "ingest", "samples", "strains", scratch / "targets.txt")
    samples = load_study(
        Warehouse(root), "strains", Question(label="isolate", independent=True)
    ).samples
    # RFE takes no missing values.
    np.copyto(samples.values, np.nanmean(samples.values, axis=0), where=np.isnan(samples.values))
    job = "Elimination one by one; the simulated demo, 225 × 390, 25 classes"
    yield from _race(samples, 1, job)

    peer = RFECV(SVC(kernel="linear"), step=8, cv=3, n_jobs=-1)
    theirs = timed(lambda: peer.fit(samples.values, samples.classes))
    for what, options, target in (
        ("a stated size", ("--size", 20), 2),
        ("the size chosen inside each fold, which the peer does not do", (), None),
    ):
        whole = microprint(root, "rank-features", "strains", *ISOLATE, "--folds", 3, *options)
        job = f"Whole `rank-features` process on the demo, 3 folds of 50 rounds, with {what}"
        yield Timing(job, whole.seconds, "RFECV(SVC), fit alone", theirs, target, whole.megabytes)


def _larger() -> Iterator[Timing | Figure]:
    rng, classes = np.random.default_rng(0), np.arange(450) % 50
    values = rng.normal(size=(450, 3900))
    values[:, :400] += rng.random((50, 400))[classes] < 0.3
    samples = Samples(values, classes, np.arange(450), np.zeros(3900, np.int64), abundances=False)
    yield from _race(samples, 300, "Elimination by 300; simulated, 450 × 3,900, 50 classes")


def _ingest(root: Path, dataset: str, values: np.ndarray) -> tuple[object, ...]:
    """Ingest arrays of two isolates in turn, and give the arguments that ask for them."""
    rows, path = range(len(values)), root.parent / f"{dataset}.csv"
    names = {"sample": [f"s{row}" for row in rows], "isolate": ["ab"[row % 2] for row in rows]}
    probes = pl.DataFrame(values, [f"p{column}" for column in range(values.shape[1])])
    pl.DataFrame(names).hstack(probes).write_csv(path)
    layout = ("--samples-in", "rows", "--scale", "log")
    microprint(root, "ingest", "intensities", dataset, path, *layout)
    return dataset, *ISOLATE


def _noise(scratch: Path) -> Iterator[Figure]:
    root, found = scratch / "noise", []
    for seed in range(NOISE_SEEDS):
        ask = _ingest(root, f"noise{seed}", np.random.default_rng(seed).normal(size=(100, 1000)))
        panel, model = f"panel{seed}", f"model{seed}"
        microprint(root, "rank-features", *ask, "--name", panel)
        microprint(root, "train", *ask, "--features", panel, "--folds", 10, "--name", model)
        curve = _table(root, panel, "panel_scores")["accuracy"].mean()
        found.append([curve, _accuracy(root, panel), _accuracy(root, model)])
    what = f"Simulated noise, 100 × 1,000, two classes, mean of {NOISE_SEEDS} data sets"
    kinds = ("accuracy over all panel sizes", "`rank-features`", "`train` on its panel")
    for kind, mean in zip(kinds, np.mean(found, axis=0), strict=True):
        yield Figure(f"{what}: {kind}", f"{mean:.3f}", "0.5 ± 0.05", abs(mean - 0.5) <= 0.05)


def _planted(scratch: Path) -> Iterator[Figure]:
    root, values = scratch / "planted", np.random.default_rng(0).normal(size=(100, 1000))
    values[::2, :PLANTED] += 1.5
    ask = _ingest(root, "planted", values)
    microprint(root, "rank-features", *ask, "--size", PLANTED, "--name", "panel")
    panel = _table(root, "panel", "feature_ranks").filter("in_panel")["feature"]
    found = panel.is_in([f"p{column}" for column in range(PLANTED)]).sum()
    what = f"The same with {PLANTED} probes shifted by 1.5 SD: those among the best {PLANTED}"
    yield Figure(what, f"{found} of {PLANTED}")


def _hitchip(root: Path, folder: Path) -> Iterator[Figure]:
    layout = ("--samples-in", "columns", "--scale", "linear")
    microprint(root, "ingest", "intensities", "hitchip", folder / "okeefe_assay.csv", *layout)
    microprint(root, "ingest", "samples", "hitchip", folder / "samples.csv")
    ask = ("hitchip", "--label", "subject", "--independent")
    microprint(root, "rank-features", *ask, "--folds", 3, "--repeats", 4, "--name", "panel")
    curve = _table(root, "panel", "panel_scores")
    size, whole = curve.filter("chosen")["size"].item(), curve["accuracy"][0]
    yield Figure(
        "hitchip, subject, 3-fold × 4: default `rank-features`",
        f"{_accuracy(root, 'panel'):.3f}, and a panel of {size} taxa ({whole:.3f} with all 130)",
    )
    microprint(root, "compare-replicates", *ask, *PAPER, "--average-by", "subject", "--name", "by")
    rows = _table(root, "by", "replicate_scores")
    for (library,), part in rows.group_by("library_replicates", maintain_order=True):
        what = f"hitchip, the paper's SVM, a library of {library} a subject, by arrays in a test"
        scores = part.select("test_replicates", "accuracy").rows()
        yield Figure(what, "; ".join(f"{tested}: {score:.3f}" for tested, score in scores))
