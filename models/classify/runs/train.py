"""`train`: measure a recipe on held-out samples, then fit it to all of them and store it."""

from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np

from ....warehouse.commit import build
from ....warehouse.draft import Draft
from ....warehouse.messages import UserError, note
from ....warehouse.store import Run, Warehouse
from .. import metrics
from ..confidence import calibrate
from ..copied_choices import comparison_behind
from ..design import Design, Tests
from ..evaluation import evaluate, is_quick, permuted_accuracies
from ..fitting import fit
from ..novelty import novelty_limits
from ..question import Question
from ..recipe import Recipe, Selection
from ..samples import Samples
from ..study import Study, load_study
from .results import write_design, write_held_out, write_metrics
from .storage import write_model

# Runs that chose features from labels, and so can stand in for a feature run. Each module has
# `reselect(warehouse, run, study) -> (Selection, Selector)`: what the run chose, for the stored
# model, and the procedure by which it chose, to repeat in each training fold.
SELECTING = {"compare-markers": ".comparison", "rank-features": ".ranking"}


def train(
    warehouse: Warehouse,
    dataset: str,
    question: Question,
    recipe: Recipe,
    *,
    permutations: int = 0,
    name: str | None = None,
) -> Run:
    recipe = recipe.implied(averaged=bool(question.average_by))
    selecting, candidates = _selecting_run(warehouse, question) or (None, None)
    if candidates:
        question = replace(question, features=candidates.name)
    study = load_study(warehouse, dataset, question)
    study.check_transform(recipe.transform)
    _note_tuning(warehouse, study, recipe)
    final = recipe
    if selecting:
        module = import_module(SELECTING[selecting.kind], __package__)
        chosen, selector = module.reselect(warehouse, selecting, study)
        note(f"{selecting.name} chose {chosen.name} from these labels: each fold chooses afresh.")
        final = replace(recipe, select=partial(_always, chosen))
        recipe = replace(recipe, select=selector)
    design = study.design(cheap_jackknife=is_quick(study.samples, recipe))

    def fill(draft: Draft) -> None:
        write_design(draft, study, design, recipe.model)
        tests = write_held_out(draft, study, evaluate(study.samples, recipe, design))
        _fit_and_store(draft, study, final, tests)
        if permutations:
            _test_permutations(draft, study, recipe, design, tests, permutations)

    parameters = recipe.parameters | {
        "permutations": permutations,
        "selection": selecting and selecting.name,
    }
    inputs = [selecting] if selecting else []
    return build(warehouse, study.plan("train", design, parameters, name, *inputs), fill)


def _selecting_run(warehouse: Warehouse, question: Question) -> tuple[Run, Run] | None:
    """The run that chose the features of `--features`, and the feature run to choose from."""
    if question.features is None:
        return None
    run = warehouse.run(question.features, "features", *SELECTING)
    if run.kind == "features":
        return comparison_behind(warehouse, run, question.label)
    if run.parameters["label"].casefold() != question.label.casefold():
        raise UserError(
            f"--features {run.name} chose features for the label {run.parameters['label']}. "
            f"Run `microprint {run.kind}` with --label {question.label} first."
        )
    return run, warehouse.run(run.parameters["features"])


def _always(selection: Selection, samples: Samples, seed: int) -> Selection:
    return selection


def _note_tuning(warehouse: Warehouse, study: Study, recipe: Recipe) -> None:
    tuned = warehouse.runs(study.features.dataset, "tune")
    tuned = [run for run in tuned if run.parameters["label"] == study.labels.name]
    if tuned and (recipe.c or recipe.gamma):
        note(
            f"If --c or --gamma came from {tuned[-1].name}, the tests helped to choose them and "
            "this accuracy is optimistic. Leave them out to have them tuned inside the folds."
        )


def _fit_and_store(draft: Draft, study: Study, recipe: Recipe, tests: Tests) -> None:
    samples = study.samples
    model = fit(samples, recipe, study.question.seed)
    right = tests.predicted == samples.classes[tests.rows]
    calibration = calibrate(tests.margin, right, study.groups.n_unique())
    if selection := model.choice.selection:  # novelty is judged on whole markers, not on a panel
        used = np.isin(samples.markers, samples.markers[selection.columns])
        samples = samples.columns(np.flatnonzero(used))
    write_model(draft, study, model, calibration, novelty_limits(samples, study.question.seed))


def _test_permutations(
    draft: Draft, study: Study, recipe: Recipe, design: Design, tests: Tests, times: int
) -> None:
    shuffled = permuted_accuracies(study.samples, recipe, design, times)
    rows = {"permutation": np.arange(1, times + 1), "accuracy": shuffled}
    draft.write("permutation_scores", rows)
    observed = metrics.accuracy(study.samples, tests).value
    write_metrics(draft, study, metrics.permutation_test(observed, shuffled))
