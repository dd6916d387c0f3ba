"""`compare-markers`: every combination of markers, and the smallest that is as good as the best."""

import math
from functools import partial
from typing import Any

import polars as pl

from ....warehouse.commit import build
from ....warehouse.draft import Draft
from ....warehouse.messages import UserError, some
from ....warehouse.store import Run, Warehouse
from ..copied_choices import chosen_markers
from ..inputs import marker_names
from ..markers import Entry, MarkerSet, compare, marker_sets, select_markers
from ..metrics import measure
from ..question import Question
from ..recipe import Recipe, Selection, Selector
from ..study import Study, load_study
from .results import metric_rows, write_design, write_held_out

KIND = "compare-markers"
MODELS = ("knn", "svm", "lda", "auto")
MOST_COMBINATIONS = 255


def compare_markers(
    warehouse: Warehouse,
    dataset: str,
    question: Question,
    *,
    models: list[str],
    transform: str = "auto",
    kernel: str | None = None,
    largest: int | None = None,
    name: str | None = None,
) -> Run:
    if not models or set(models) - set(MODELS):
        raise UserError(f"--models takes some of {some(MODELS)}; got {some(models)}.")
    study = load_study(warehouse, dataset, question)
    study.check_transform(transform)
    parameters = {"models": list(dict.fromkeys(models)), "transform": transform, "kernel": kernel}
    parameters["average_by"] = question.average_by
    markers = len(marker_names(study.columns))
    parameters["largest"] = min(largest or markers, markers)
    sets, recipes = _sets(study, parameters["largest"]), _recipes(parameters)
    design = study.design()

    def fill(draft: Draft) -> None:
        entries, nested = compare(study.samples, sets, recipes, design)
        write_design(draft, study, design, ",".join(parameters["models"]))
        write_held_out(draft, study, nested)
        draft.write("marker_scores", pl.concat(_scores(study, entry) for entry in entries))

    return build(warehouse, study.plan(KIND, design, parameters, name), fill)


def reselect(warehouse: Warehouse, run: Run, study: Study) -> tuple[Selection, Selector]:
    """The markers that a comparison chose, and its way of choosing."""
    sets, name = _sets(study, run.parameters["largest"]), chosen_markers(warehouse, run)
    (chosen,) = (each.selection for each in sets if each.selection.name == name)
    return chosen, partial(select_markers, sets, _recipes(run.parameters))


def _sets(study: Study, largest: int) -> list[MarkerSet]:
    names = marker_names(study.columns)
    if len(names) < 2:
        raise UserError(f"There is nothing to compare: the only marker is {names[0]!r}.")
    combinations = sum(math.comb(len(names), size) for size in range(1, largest + 1))
    if combinations > MOST_COMBINATIONS:
        raise UserError(
            f"{len(names)} markers make {combinations:,} combinations, past the limit of "
            f"{MOST_COMBINATIONS}. Bound their size with --largest, or use `features --markers`."
        )
    return marker_sets(study.samples.markers, names, largest)


def _recipes(parameters: dict[str, Any]) -> list[Recipe]:
    transform, kernel, averaged = (parameters[key] for key in ("transform", "kernel", "average_by"))
    return [Recipe(m, transform, kernel, linear_only=bool(averaged)) for m in parameters["models"]]


def _scores(study: Study, entry: Entry) -> pl.DataFrame:
    metrics = metric_rows(study, measure(study.samples, entry.tests, study.question.interval))
    return metrics.filter(metric="accuracy").select(
        "class",
        "lower",
        "upper",
        accuracy="value",
        markers=pl.lit(entry.marker_set.selection.name),
        marker_count=len(entry.marker_set.markers),
        model=pl.lit(entry.recipe.model),
        as_good_as_best=entry.as_good_as_best,
        chosen=entry.chosen,
    )
