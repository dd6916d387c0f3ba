"""How often `predict` declines a class that its library lacks, and one that it has."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from microprint.cli.demo import arrays, profiles
from microprint.cli.demo.tour import SEED
from microprint.models.classify.folds import stratified
from microprint.models.classify.novelty import novelty, novelty_limits
from microprint.models.classify.question import Question
from microprint.models.classify.samples import Samples, codes
from microprint.models.classify.study import load_study
from microprint.warehouse.store import Warehouse

from .harness import Figure, microprint

FOLDS = 10


def demos(scratch: Path) -> Iterator[Figure]:
    root = scratch / "demos"
    for demo in (arrays, profiles):
        demo.simulate(scratch, np.random.default_rng(SEED))
    for step in (
        ("intensities", "strains", *sorted(scratch.glob("library/*.gpr"))),
        ("samples", "strains", scratch / "targets.txt"),
        *(("profiles", "soils", scratch / f"{m}.txt", "--marker", m) for m in profiles.REGIONS),
        ("samples", "soils", "--from-names", r"(?P<plot>.+)_r\d"),
        ("samples", "soils", scratch / "plots.csv"),
    ):
        microprint(root, "ingest", *step)
    strains = _samples(root, "strains", label="isolate", independent=True)
    yield _figure("the simulated demo, an isolate", strains)
    yield _figure("the simulated demo, a soil", _samples(root, "soils", label="soil", group="plot"))


def public(root: Path) -> Iterator[Figure]:
    """On the data sets that the warehouse `root` holds."""
    rivers = _samples(root, "guadeloupe", label="River", group="River,Position,Time")
    yield _figure("guadeloupe, a river", rivers)
    subjects = _samples(root, "hitchip", label="subject", independent=True)
    yield _figure("hitchip, a subject", subjects)
    warmth = _samples(root, "marmic", label="temp", group="SID", where="time = 't1'")
    yield _figure("marmic, a temperature", warmth)
    types = _by_dominant_taxon(_samples(root, "ravel", label="Var", independent=True))
    yield _figure("ravel, the samples that one taxon dominates, or none does", types)


def _samples(root: Path, dataset: str, **question: object) -> Samples:
    return load_study(Warehouse(root), dataset, Question(**question)).samples


def _by_dominant_taxon(samples: Samples) -> Samples:
    """Classes of ten or more by the taxon with over half the reads: two labels leave none spare."""
    taxa = codes(np.where(samples.values.max(axis=1) > 0.5, samples.values.argmax(axis=1), -1))
    common = np.bincount(taxa)[taxa] >= 10
    return replace(samples.rows(common), classes=codes(taxa[common]))


def _figure(what: str, samples: Samples) -> Figure:
    """Leave out each class in turn, and with it each fold of the other classes' groups."""
    known, unseen = [], []
    for absent in range(samples.classes.max() + 1):
        rest, strangers = samples.rows(samples.classes != absent), samples.classes == absent
        rest = replace(rest, classes=codes(rest.classes))
        folds = stratified(rest.classes, rest.groups, FOLDS, np.random.default_rng(absent))
        for fold in range(folds.max() + 1):
            library = rest.rows(folds != fold)
            new = np.vstack([samples.values[strangers], rest.values[folds == fold]])
            limits, unbinned = novelty_limits(library, 0), np.zeros((len(new), 1))
            declined = novelty(library, limits, new, unbinned, np.arange(len(new)))[1] > 1
            unseen.extend(declined[: strangers.sum()])
            known.extend(declined[strangers.sum() :])
    value = f"{np.mean(unseen):.0%} of its samples, and {np.mean(known):.1%} of known classes'"
    return Figure(f"Declined by `predict` when the library lacks a class: {what}", value)
