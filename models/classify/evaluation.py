"""Held-out predictions: a recipe is fitted afresh in each training fold and tested on the rest."""

from dataclasses import replace

import numpy as np

from ..jobs import run_jobs
from . import svm
from .array_types import Floats, Ints
from .design import Design, Fold, HeldOut, Split, Tests
from .fitting import fit, not_converged
from .folds import mixed, shuffled
from .model import Answers, Choice, answers
from .preparation import learns_nothing, prepare
from .recipe import Recipe, Setting
from .samples import Samples, codes
from .search import group_hits, knn_trials, svm_trials


def evaluate(samples: Samples, recipe: Recipe, design: Design) -> list[Fold]:
    """Cross-validate `recipe`. Nothing that a fold fits or chooses has seen its tests."""
    setting = recipe.fixed()
    if setting and design.folds is None and design.pools is None and is_quick(samples, recipe):
        return _jackknife_at_once(samples, recipe, setting, design)
    jobs = [(samples, recipe, design, split) for split in design.splits(samples)]
    return run_jobs(_one_fold, jobs, label="Folds")


def is_quick(samples: Samples, recipe: Recipe) -> bool:
    """Whether all folds can share one kernel matrix, which makes a jackknife cheap."""
    setting = recipe.fixed()
    return (
        setting is not None
        and setting.model in ("knn", "svm")
        and recipe.select is None
        and len(samples) ** 2 <= svm.MATRIX_CELLS
        and learns_nothing(samples, setting.transform)
    )


def hits_by_group(samples: Samples, alternatives: list[Tests]) -> Floats:
    """Alternative × group: how many tests were right. All must have tested the same rows."""
    rows = alternatives[0].rows
    groups, actual = codes(samples.groups[rows]), samples.classes[rows]
    return np.array([group_hits(groups, tests.predicted == actual) for tests in alternatives])


def permuted_accuracies(samples: Samples, recipe: Recipe, design: Design, times: int) -> Floats:
    """Held-out accuracy of the whole procedure on labels shuffled by group, `times` over."""
    jobs = [(samples, recipe, design, turn) for turn in range(times)]
    return np.array(run_jobs(_one_permutation, jobs, label="Permutations"))


def _one_fold(samples: Samples, recipe: Recipe, design: Design, split: Split) -> Fold:
    model = fit(samples.rows(~split.held), recipe, design.seed)
    return HeldOut.of(samples, split, design.pools).tested(model)


def _jackknife_at_once(
    samples: Samples, recipe: Recipe, setting: Setting, design: Design
) -> list[Fold]:
    (folds,) = design.dealt(samples)
    values = prepare(samples, setting.transform)[1]
    task = values @ values.T, samples.classes, folds, recipe, setting.transform
    (trial,) = knn_trials(*task, design.seed) if setting.k else svm_trials(*task, svm.BUDGET)
    if not trial.converged:
        raise not_converged(setting)
    predicted, runner_up, margin = answers(trial.predicted, trial.scores)
    tested = []
    for split in design.splits(samples):
        found = Answers(predicted[split.held], runner_up[split.held], margin[split.held])
        tested.append(HeldOut.of(samples, split, None).answered(Choice(setting), found))
    return tested


def _one_permutation(samples: Samples, recipe: Recipe, design: Design, turn: int) -> float:
    rng = np.random.default_rng([design.seed, turn + 1])
    classes = shuffled(samples.classes, samples.groups, rng)
    if design.pools is not None:  # a pool keeps to one label, as it does unshuffled
        design = replace(design, pools=_moved_pools(design.pools, samples, classes))
    tests = Tests.of(evaluate(replace(samples, classes=classes), recipe, design))
    return float(np.mean(tests.predicted == classes[tests.rows]))


def _moved_pools(pools: Ints, samples: Samples, classes: Ints) -> Ints:
    """Pools that lie within groups stay; pools that span groups follow their labels."""
    if not mixed(samples.groups, pools).any():
        return pools
    moved = np.empty_like(pools)
    moved[np.argsort(classes, kind="stable")] = pools[np.argsort(samples.classes, kind="stable")]
    return codes(moved * (classes.max() + 1) + classes)
