"""Classification."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from microprint.models.classify.estimator import SupportVectorClassifier
from microprint.models.classify.grid import COARSE, search_grid
from microprint.models.classify.kernels import Kernel
from microprint.models.jobs import workers
from microprint.warehouse.matrices import feature_attributes, load_features
from microprint.warehouse.store import Warehouse

from . import classify_novelty
from .harness import Figure, Timing, microprint, timed

RIVER = ("guadeloupe", "--label", "River", "--group", "River,Position,Time")
MARMIC = ("marmic", "--label", "temp", "--group", "SID", "--where", "time = 't1'")
RAVEL = ("ravel", "--label", "Var", "--independent")
HITCHIP = ("hitchip", "--label", "subject", "--independent", "--folds", 3, "--repeats", 4)
KNN = ("--model", "knn", "--transform", "none")
LINEAR = ("--model", "svm", "--kernel", "linear")


def run(scratch: Path, data: Path | None) -> Iterator[Timing | Figure]:
    yield from _grid(scratch)
    yield from _single_fits()
    yield from classify_novelty.demos(scratch)
    if data:
        yield from _guadeloupe(scratch / "public", data / "profiles" / "guadeloupe")
        yield from _marmic_and_ravel(scratch / "public", data / "profiles")
        yield from _hitchip(scratch / "public", data / "intensities" / "hitchip")
        yield from classify_novelty.public(scratch / "public")


def _simulate(groups: int, replicates: int, classes: int) -> tuple[np.ndarray, ...]:
    """Log-normal profiles of 60 bins, with classes that overlap."""
    rng = np.random.default_rng(2006)
    group = np.arange(groups).repeat(replicates)
    logs = rng.normal(size=60) + 0.3 * rng.normal(size=(classes, 60))[group % classes]
    logs += 0.6 * rng.normal(size=(groups, 60))[group] + 0.2 * rng.normal(size=logs.shape)
    return np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True), group % classes, group


def _svc_jackknife(
    values: np.ndarray, classes: np.ndarray, groups: np.ndarray, c: float, gamma: float, *,
    precomputed: bool,
) -> float:  # fmt: skip
    model = SVC(C=c, gamma=gamma, kernel="precomputed" if precomputed else "rbf")
    inputs, right = rbf_kernel(values, gamma=gamma) if precomputed else values, 0
    for group in range(groups.max() + 1):
        held = groups == group
        known = inputs[:, ~held] if precomputed else inputs
        right += (
            model.fit(known[~held], classes[~held]).predict(known[held]) == classes[held]
        ).sum()
    return right / len(classes)


def _svc_grid(study: tuple[np.ndarray, ...], *, precomputed: bool) -> tuple[float, list[float]]:
    """The time of a plain parallel loop, with its processes already started, and its scores."""
    job, scores = delayed(partial(_svc_jackknife, *study, precomputed=precomputed)), []
    with Parallel(n_jobs=-1) as parallel:
        parallel(job(1, 1) for _ in range(4))
        points = product(2**COARSE, repeat=2)
        return timed(lambda: scores.extend(parallel(job(c, g) for g, c in points))), scores


def _grid(scratch: Path) -> Iterator[Timing | Figure]:
    values, classes, groups = study = _simulate(95, 3, 9)

    def ours() -> list:
        with workers():
            return search_grid(values @ values.T, classes, [groups], Kernel("rbf"), COARSE, COARSE)

    points, seconds = ours(), timed(ours, repeats=3)
    job = "11 × 11 RBF grid under a jackknife; simulated, 285 × 60, 9 classes, 95 groups"
    plain, scores = _svc_grid(study, precomputed=False)
    yield Timing(job, seconds, "parallel loop of SVC", plain, 50)
    precomputed = _svc_grid(study, precomputed=True)[0]
    yield Timing("The same grid", seconds, "the loop with precomputed kernels", precomputed, 20)

    table = pl.DataFrame(values, [str(100 + size) for size in range(60)])
    names = {"sample": range(285), "soil": classes, "site": groups}
    described = pl.DataFrame({key: [f"{key}{i}" for i in each] for key, each in names.items()})
    described.hstack(table).write_csv(scratch / "grid.csv")
    microprint(scratch / "grid", "ingest", "profiles", "grid", scratch / "grid.csv")
    ranges = ("--log2c=-25:25:5", "--log2gamma=-25:25:5")
    tune = microprint(
        scratch / "grid", "tune", "grid", "--label", "soil", "--group", "site", *ranges
    )
    job = "The same grid as a whole `tune` process, features included"
    yield Timing(job, tune.seconds, "parallel loop of SVC", plain, 10, tune.megabytes)
    close = sum(abs(p.accuracy - s) <= 0.01 for p, s in zip(points, scores, strict=True))
    yield Figure("Points of that grid that score within 0.01 of SVC", f"{close} of 121")


def _single_fits() -> Iterator[Timing]:
    for size, count in ((30, 3), (300, 9), (3000, 9), (10_000, 2), (10_000, 68)):
        values, classes, _ = _simulate(size, 1, count)
        values = np.log(values)
        ours, theirs = (
            timed(partial(kind(C=10, gamma=0.02).fit, values, classes), repeats=2 + 600 // size)
            for kind in (SupportVectorClassifier, SVC)
        )
        job = f"One RBF fit; simulated, {size:,} × 60, {count} classes"
        yield Timing(job, ours, "SVC", theirs, 1)


def _metric(root: Path, run: str, metric: str = "accuracy") -> float:
    table = pl.read_parquet(root / "runs" / run / "metrics.parquet")
    return table.filter(pl.col("class").is_null(), metric=metric)["value"].item()


def _accuracy(root: Path, *arguments: object, metric: str = "accuracy") -> float:
    name = f"run{len(list(root.glob('runs/*')))}"
    microprint(root, "train", *arguments, "--name", name)
    return _metric(root, name, metric)


def _guadeloupe(root: Path, folder: Path) -> Iterator[Timing | Figure]:
    for file in ("Bact", "Arch.fixed", "Euk"):
        marker = ("--marker", file.removesuffix(".fixed"))
        microprint(root, "ingest", "profiles", "guadeloupe", folder / f"{file}.csv", *marker)
    default = microprint(root, "train", *RIVER, "--name", "default")
    warehouse = Warehouse(root)
    (features,) = warehouse.runs("guadeloupe", "features")
    described = feature_attributes(warehouse, features)[0]
    keys = described["River"], described["River"] + described["Position"] + described["Time"]
    codes = (np.unique(key, return_inverse=True)[1] for key in keys)
    peer = _svc_grid((load_features(warehouse, features).values, *codes), precomputed=False)[0]
    job, search = (
        "Default nested `train` on guadeloupe, whole process",
        "un-nested 11 × 11 SVC loop",
    )
    yield Timing(job, default.seconds, search, peer, 1, default.megabytes)

    found = _metric(root, "default")
    yield Figure("guadeloupe, river: default `train`", f"{found:.3f}", "0.875", found >= 0.875)
    for what, options in {
        "random forest": ("--model", "forest"),
        "1-NN on proportions": KNN,
        "linear SVM, C = 1000, on proportions": (*LINEAR, "--c", 1000, "--transform", "none"),
    }.items():
        yield Figure(f"guadeloupe, river: {what}", f"{_accuracy(root, *RIVER, *options):.3f}")
    sites = _accuracy(root, *RIVER[:-1], "River,Position")
    yield Figure("guadeloupe, river: default `train` with whole sites held out", f"{sites:.3f}")
    null = _accuracy(root, *RIVER, "--permutations", 20, metric="permuted_accuracy")
    what = "guadeloupe: default `train`, mean of 20 shuffles by group (chance is 0.167)"
    yield Figure(what, f"{null:.3f}", "at most 0.217", null <= 1 / 6 + 0.05)


def _marmic_and_ravel(root: Path, folder: Path) -> Iterator[Figure]:
    for step in (
        ("profiles", "marmic", folder / "marmic" / "MarMic15_ARISA_frags.txt"),
        ("samples", "marmic", "--from-names", r"MAR_(?P<PCR>\d+)_"),
        ("samples", "marmic", folder / "marmic" / "SID.txt"),
        ("samples", "marmic", folder / "marmic" / "envData.txt"),
        ("profiles", "ravel", folder / "ravel" / "otutable.txt"),
        ("samples", "ravel", folder / "ravel" / "task-nugent-category.txt"),
    ):
        microprint(root, "ingest", *step)
    for what, ask in (("marmic, temperature", MARMIC), ("ravel, Nugent category", RAVEL)):
        ours, forest = _accuracy(root, *ask), _accuracy(root, *ask, "--model", "forest")
        value, target = f"{ours:.3f} (forest {forest:.3f})", "at most 0.03 below the forest"
        yield Figure(f"{what}: default `train`", value, target, ours >= forest - 0.03)


def _hitchip(root: Path, folder: Path) -> Iterator[Figure]:
    layout = ("--samples-in", "columns", "--scale", "linear")
    microprint(root, "ingest", "intensities", "hitchip", folder / "okeefe_assay.csv", *layout)
    microprint(root, "ingest", "samples", "hitchip", folder / "samples.csv")
    microprint(root, "features", "hitchip", "--normalize", "none", "--name", "plain")
    paper = (*LINEAR, "--c", 1, "--transform", "range")

    def mean(*options: object) -> float:
        return float(np.mean([_accuracy(root, *HITCHIP, *options, "--seed", s) for s in range(10)]))

    what = "hitchip, subject, 3-fold × 4, mean of ten seeds"
    for recipe, options, expected in (
        ("without normalization", ("--features", "plain"), 0.717),
        ("with quantile normalization", (), 0.750),
        ("with averaging too", ("--average-by", "subject"), 0.794),
    ):
        found, target = mean(*paper, *options), f"{expected:.3f} ± 0.02"
        met = abs(found - expected) <= 0.02
        yield Figure(f"{what}: the paper's SVM {recipe}", f"{found:.3f}", target, met)
    found = mean()
    yield Figure(f"{what}: default `train`, no averaging", f"{found:.3f}", "0.78", found >= 0.78)
