"""`ablate`: accuracy on arrays with and without normalization and averaging."""

from dataclasses import replace
from typing import Any

from ....transforms.features import rebuild_features
from ....warehouse.commit import build
from ....warehouse.draft import Draft
from ....warehouse.messages import UserError, some
from ....warehouse.store import Run, Warehouse
from ...jobs import run_jobs
from .. import metrics
from ..design import Design, Fold, HeldOut, Split, Tests
from ..fitting import fit
from ..inputs import load_values
from ..question import Question
from ..recipe import Recipe
from ..samples import Samples
from ..study import Study, load_study
from .results import write_design

NORMALIZATIONS = ("none", "quantile", "mean", "iqr", "loess")


def ablate(
    warehouse: Warehouse,
    dataset: str,
    question: Question,
    recipe: Recipe,
    *,
    normalizations: list[str] | None = None,
    name: str | None = None,
) -> Run:
    """Compare `normalizations` (default: none, and the features' own) on the same folds."""
    if set(normalizations or ()) - set(NORMALIZATIONS):
        raise UserError(
            f"--normalize takes some of {some(NORMALIZATIONS)}; got {some(normalizations or ())}."
        )
    recipe = recipe.implied(averaged=bool(question.average_by))
    study = load_study(warehouse, dataset, question)
    if study.samples.abundances:
        raise UserError(
            f"`ablate` compares normalizations of arrays, and {dataset!r} holds profiles. "
            "Run `train` with each --transform, and see the view leaderboard."
        )
    study.check_transform(recipe.transform)
    design, own = study.design(), study.features.parameters["recipe"]["normalize"]
    methods = normalizations or ["none", "quantile" if own == "none" else own]
    builds = {method: _normalized(warehouse, study.features, method) for method in methods}

    def fill(draft: Draft) -> None:
        write_design(draft, study, design, recipe.model)
        for method, features in builds.items():
            samples = study.samples
            if features != study.features:
                values = load_values(warehouse, features, study.described, study.columns)
                samples = replace(samples, values=values)
            rows = _scores(study, samples, recipe, design)
            names = {"normalization": method, "features_run": features.name}
            draft.write("ablation_scores", [names | row for row in rows])

    parameters = recipe.parameters | {"normalizations": list(builds)}
    return build(warehouse, study.plan("ablate", design, parameters, name, *builds.values()), fill)


def _normalized(warehouse: Warehouse, features: Run, method: str) -> Run:
    """A build of the same arrays and probes as `features`, under another normalization."""
    if features.parameters["recipe"]["normalize"] == method:
        return features
    other = rebuild_features(warehouse, features, normalize=method)
    for query in (
        "SELECT sample FROM feature_samples WHERE exclusion IS NULL ORDER BY ALL",
        "SELECT marker, feature FROM feature_columns ORDER BY ALL",
    ):
        if warehouse.rows(query, [other]) != warehouse.rows(query, [features]):
            raise UserError(
                f"With --normalize {method} the dataset gives other arrays or probes than "
                f"{features.name} holds. If it has grown since, run `features` again."
            )
    return other


def _scores(study: Study, samples: Samples, recipe: Recipe, design: Design) -> list[dict[str, Any]]:
    jobs = [(samples, recipe, design, split) for split in design.splits(samples)]
    rows = []
    for way, folds in enumerate(zip(*run_jobs(_one_fold, jobs, label="Folds"), strict=True)):
        tests = Tests.of(list(folds))
        score = metrics.accuracy(samples, tests, study.question.interval)
        bounds = {"lower": score.lower, "upper": score.upper}
        rows.append(
            {"averaged": way > 0, "tests": len(tests.rows), "accuracy": score.value} | bounds
        )
    return rows


def _one_fold(samples: Samples, recipe: Recipe, design: Design, split: Split) -> list[Fold]:
    """One fit, tested on single samples and then, if there are pools, on their averages."""
    model = fit(samples.rows(~split.held), recipe, design.seed)
    ways = [None] if design.pools is None else [None, design.pools]
    return [HeldOut.of(samples, split, pools).tested(model) for pools in ways]
