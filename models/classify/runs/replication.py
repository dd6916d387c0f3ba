"""`compare-replicates`: accuracy by number of library replicates and of test replicates."""

from typing import Any

import numpy as np

from ....warehouse.commit import build
from ....warehouse.draft import Draft
from ....warehouse.messages import UserError, count, note, some
from ....warehouse.store import Run, Warehouse
from ..design import Design, Tests
from ..draws import by_replicates
from ..labels import numbered
from ..metrics import measure
from ..question import Question
from ..recipe import Recipe
from ..study import Study, load_study


def compare_replicates(
    warehouse: Warehouse,
    dataset: str,
    question: Question,
    recipe: Recipe,
    *,
    draws: int = 10,
    name: str | None = None,
) -> Run:
    if question.cv or question.folds or question.repeats:
        raise UserError(
            "`compare-replicates` draws libraries at random, and has no folds. Leave out --cv, "
            "--folds and --repeats; --draws says how many to draw."
        )
    recipe = recipe.implied(averaged=bool(question.average_by))
    study = load_study(warehouse, dataset, question)
    study.check_transform(recipe.transform)
    _note_scarcest(study)
    pools = None if study.pools is None else numbered(study.pools)
    design = Design(repeats=draws, pools=pools, seed=question.seed)

    def fill(draft: Draft) -> None:
        cells = by_replicates(study.samples, recipe, design)
        if not cells:
            raise UserError(
                "Even the smallest library takes up every group of some class, which leaves "
                "nothing to test it on. Leave out the scarcest classes with --where."
            )
        draft.write("replicate_scores", [_score(study, *cell, cells[cell]) for cell in cells])

    parameters = recipe.parameters | {"cv": None, "repeats": None, "draws": draws}
    return build(warehouse, study.plan("compare-replicates", design, parameters, name), fill)


def _note_scarcest(study: Study) -> None:
    sizes = np.bincount(study.samples.classes)
    if sizes.min() < np.median(sizes):
        scarcest = study.classes.filter(sizes == sizes.min())
        note(
            f"The table stops at the {count(sizes.min(), 'sample')} of {some(scarcest)}. "
            "To go further, leave out scarce classes with --where."
        )


def _score(study: Study, library: int, averaged: int, tests: Tests) -> dict[str, Any]:
    """Classes weigh equally, or their mix would shift as the library takes more of the scarce."""
    metrics = measure(study.samples, tests, study.question.interval)
    score = next(metric for metric in metrics if metric.name == "balanced_accuracy")
    return {
        "library_replicates": library,
        "test_replicates": averaged,
        "tests": len(tests.rows),
        "accuracy": score.value,
        "lower": score.lower,
        "upper": score.upper,
    }
