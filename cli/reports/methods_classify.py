"""The methods sentences of the runs that classify."""

from collections.abc import Iterator
from typing import Any

from ...warehouse.messages import count
from ...warehouse.store import Run
from .page import Page, sql

MODELS = {
    "auto": "a classifier",
    "svm": "a support vector machine",
    "knn": "a nearest-neighbour classifier",
    "lda": "shrinkage linear discriminant analysis",
    "forest": "a random forest",
}
SETTINGS = ("kernel", "c", "gamma", "degree", "k", "shrinkage", "transform")
INTERVALS = {
    "wilson": "Intervals are 95% Wilson intervals that count groups, not samples, as trials.",
    "paper": "Intervals are two binomial standard errors each way, as in Doran et al. (2007).",
}


def _classifier(run: Run) -> str:
    """The classifier that a run asked for, with the settings that were given."""
    given = run.parameters
    models = given.get("models") or [given.get("model", "svm")]
    return " and ".join(MODELS[model] for model in models) + _settings(given)


def _settings(given: dict[str, Any]) -> str:
    stated = {name: given[name] for name in SETTINGS if given.get(name) not in (None, "auto")}
    terms = (f"{n} = {v:.4g}" if isinstance(v, float) else f"{n} = {v}" for n, v in stated.items())
    return f" ({', '.join(terms)})" if stated else ""


def _design(page: Page, run: Run) -> Iterator[str]:
    given, asked = run.parameters, page.row(sql("evaluation"), run=run.name)
    yield (
        f"The attribute {asked['label']} ({count(asked['class_count'], 'class', 'classes')}) of "
        f"{count(asked['sample_count'], 'sample')}"
        f"{' with ' + given['where'] if given['where'] else ''} was predicted by "
        f"{_classifier(run)}."
    )
    if given["relabel"]:
        yield f"Labels were merged: {'; '.join(given['relabel'])}."
    if given["covariates"]:
        yield f"The attributes {given['covariates']} were further inputs."
    yield asked["held_out"]


def _scored(page: Page, run: Run) -> Iterator[str]:
    yield from _design(page, run)
    yield "Whatever was not given was chosen inside each training fold."
    yield INTERVALS[run.parameters["interval"]]


def _train(page: Page, run: Run) -> Iterator[str]:
    yield from _scored(page, run)
    if shuffles := run.parameters["permutations"]:
        yield f"The whole procedure was repeated on {count(shuffles, 'shuffle')} of the labels."
    query = "SELECT * FROM model_choices WHERE run = $run AND fold IS NULL"
    chosen = page.row(query, run=run.name)
    yield (
        f"The model that was then fitted to all samples is {MODELS[chosen['model']]}"
        f"{_settings(chosen)}{' on ' + chosen['selection'] if chosen['selection'] else ''}."
    )


def _predict(page: Page, run: Run) -> Iterator[str]:
    if pooled := run.parameters["average_by"]:
        yield f"New samples with the same {pooled} were averaged, and classified once."
    yield (
        "Confidence is a logistic curve of the winning margin, fitted to the held-out tests. A "
        "sample too far from every library sample, or at too wide an angle to the nearest class "
        "(novelty above 1), was given no label."
    )


def _tune(page: Page, run: Run) -> Iterator[str]:
    yield from _design(page, run)
    yield "Every point of the grid was scored on those same folds."


def _markers(page: Page, run: Run) -> Iterator[str]:
    yield from _scored(page, run)
    yield (
        f"Every combination of up to {count(run.parameters['largest'], 'marker')} was scored, and "
        "the smallest within a standard error of the best was chosen."
    )


def _ranking(page: Page, run: Run) -> Iterator[str]:
    yield from _scored(page, run)
    step = run.parameters["step"]
    yield (
        "Features were ranked by recursive elimination with a linear SVM, anew in each training "
        f"fold, dropping {f'{step:.0%} of them' if step else 'one'} a round."
    )


def _ablation(page: Page, run: Run) -> Iterator[str]:
    yield from _scored(page, run)
    yield f"The same folds scored the normalizations {', '.join(run.parameters['normalizations'])}."


def _replicates(page: Page, run: Run) -> Iterator[str]:
    given = run.parameters
    yield (
        f"The attribute {given['label']} was predicted by {_classifier(run)}, trained on "
        f"{count(given['draws'], 'random library', 'random libraries')} of each size and tested on "
        "the other samples. Classes weigh equally in each accuracy."
    )


def _sensitivity(page: Page, run: Run) -> Iterator[str]:
    yield (
        "Each class's share of right held-out tests was correlated with its mean "
        f"{' and '.join(run.parameters['against'])}."
    )


WRITERS = {
    "train": _train,
    "predict": _predict,
    "tune": _tune,
    "compare-markers": _markers,
    "rank-features": _ranking,
    "ablate": _ablation,
    "compare-replicates": _replicates,
    "sensitivity": _sensitivity,
}
