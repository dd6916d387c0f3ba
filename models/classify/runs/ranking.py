"""`rank-features`: features by recursive elimination, and the smallest panel that will do."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ....warehouse.commit import build
from ....warehouse.draft import Draft
from ....warehouse.messages import UserError
from ....warehouse.store import Run, Warehouse
from .. import metrics
from ..array_types import Ints
from ..elimination import Elimination, panel, schedule
from ..panels import Curve, Rule, rank_in_folds, select_panel
from ..preparation import suitable
from ..question import Question
from ..recipe import Selection, Selector
from ..study import Study, load_study
from .results import write_design, write_held_out

KIND = "rank-features"
MOST_SAMPLES = 5000
MOST_ROUNDS = 2000


def rank_features(
    warehouse: Warehouse,
    dataset: str,
    question: Question,
    *,
    accuracy: float | None = None,
    size: int | None = None,
    step: float = 0.1,
    transform: str | None = None,
    c: float | None = None,
    name: str | None = None,
) -> Run:
    if accuracy and size:
        raise UserError("Give --accuracy or --size, not both: each settles the panel's size.")
    # The training folds of a jackknife are nearly the same, so any feature would look stable.
    study = load_study(warehouse, dataset, replace(question, cv=question.cv or "kfold"))
    transform = transform or suitable(study.samples)[0]
    study.check_transform(transform)
    parameters = {"accuracy": accuracy, "size": size, "step": step, "transform": transform, "c": c}
    rule, design = _rule(study, parameters), study.design()

    def fill(draft: Draft) -> None:
        ranking, curve, fold_rankings, nested = rank_in_folds(study.samples, rule, design)
        sizes = rule.elimination.sizes
        write_design(draft, study, design, "svm")
        write_held_out(draft, study, nested)
        draft.write("panel_scores", _scores(study, sizes, curve))
        draft.write("feature_ranks", _ranks(study, ranking, fold_rankings, sizes[curve.chosen]))

    return build(warehouse, study.plan(KIND, design, parameters, name), fill)


def reselect(warehouse: Warehouse, run: Run, study: Study) -> tuple[Selection, Selector]:
    """The panel that a ranking chose, and its way of choosing."""
    chosen = warehouse.frame("SELECT marker, feature FROM feature_ranks WHERE in_panel", [run])
    columns = study.columns.with_row_index().join(chosen, on=["marker", "feature"])["index"]
    rule = _rule(study, run.parameters)
    selector = partial(select_panel, rule, study.samples.groups, study.design())
    return panel(study.samples, columns.to_numpy().astype(np.int64)), selector


def _rule(study: Study, parameters: dict[str, Any]) -> Rule:
    features, size = study.columns["marker"].count(), parameters["size"]
    if len(study.samples) > MOST_SAMPLES:
        raise UserError(
            f"{len(study.samples):,} samples are past the limit of {MOST_SAMPLES:,} for ranking "
            "features. Select fewer with --where."
        )
    if size and size > features:
        raise UserError(f"--size {size} is more than the {features:,} features. Give fewer.")
    sizes = schedule(features, parameters["step"], size or 1)
    if len(sizes) > MOST_ROUNDS:
        raise UserError(
            f"--step {parameters['step']:g} takes {len(sizes):,} rounds on {features:,} features, "
            f"past the limit of {MOST_ROUNDS:,}. Give a larger step."
        )
    elimination = Elimination(parameters["transform"], parameters["c"], sizes)
    return Rule(elimination, size, parameters["accuracy"])


def _scores(study: Study, sizes: list[int], curve: Curve) -> dict[str, Any]:
    scores = [metrics.accuracy(study.samples, t, study.question.interval) for t in curve.tests]
    return {
        "size": sizes,
        "accuracy": [score.value for score in scores],
        "lower": [score.lower for score in scores],
        "upper": [score.upper for score in scores],
        "as_good_as_best": curve.as_good_as_best,
        "chosen": np.arange(len(sizes)) == curve.chosen,
    }


def _ranks(study: Study, ranking: Ints, fold_rankings: Ints, size: int) -> pl.DataFrame:
    ranks = np.arange(1, len(ranking) + 1)
    in_folds = (np.argsort(fold_rankings, axis=1) + 1)[:, ranking]
    return study.columns[ranking].with_columns(
        rank=ranks,
        in_panel=ranks <= size,
        stability=(in_folds <= size).mean(axis=0),
        median_rank=np.median(in_folds, axis=0),
        best_rank=in_folds.min(axis=0),
        worst_rank=in_folds.max(axis=0),
    )
