"""Held-out predictions: a recipe is fitted afresh in each training fold and tested on the rest."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..jobs import run_jobs
from . import svm
from .array_types import Flags, Floats, Ints
from .folds import jackknife, mixed, shuffled, stratified
from .model import Answers, Choice, Model, answers, fit, not_converged
from .preparation import learns_nothing, prepare
from .recipe import Recipe, Setting
from .samples import Samples, average, codes
from .search import group_hits, knn_trials, svm_trials


@dataclass(frozen=True)
class Design:
    """How samples are held out."""

    folds: int | None = None  # None is the jackknife
    repeats: int = 1
    pools: Ints | None = None  # held-out samples of one pool are averaged and classified once
    seed: int = 0

    def splits(self, samples: Samples) -> list[Ints]:
        """Each sample's fold, in each repeat."""
        if self.folds is None:
            return [jackknife(samples.groups)]
        rng = np.random.default_rng(self.seed)
        return [
            stratified(samples.classes, samples.groups, self.folds, rng)
            for _ in range(self.repeats)
        ]

    def held(self, samples: Samples) -> list[tuple[int, int, Flags]]:
        """The repeat, the fold (both from 1) and the held-out samples of every split."""
        return [
            (repeat, fold + 1, folds == fold)
            for repeat, folds in enumerate(self.splits(samples), 1)
            for fold in range(folds.max() + 1)
        ]


class Fold(NamedTuple):
    """What one training fold chose, and what it made of its tests."""

    repeat: int
    fold: int
    choice: Choice
    rows: Ints  # of each test: its sample, or the first of those averaged
    replicates: Ints
    answers: Answers


class Tests(NamedTuple):
    """The tests of all folds, end to end."""

    repeat: Ints
    fold: Ints
    rows: Ints
    replicates: Ints
    predicted: Ints
    runner_up: Ints
    margin: Floats

    @staticmethod
    def of(folds: list[Fold]) -> "Tests":
        parts = [
            (np.full_like(rows, repeat), np.full_like(rows, fold), rows, replicates, *answers)
            for repeat, fold, _, rows, replicates, answers in folds
        ]
        return Tests(*map(np.concatenate, zip(*parts, strict=True)))


def evaluate(samples: Samples, recipe: Recipe, design: Design) -> list[Fold]:
    """Cross-validate `recipe`. Nothing that a fold fits or chooses has seen its tests."""
    setting = recipe.fixed()
    if setting and design.folds is None and design.pools is None and is_quick(samples, recipe):
        return _jackknife_at_once(samples, recipe, setting, design)
    jobs = [(samples, recipe, design, *split) for split in design.held(samples)]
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


def tested(
    model: Model, samples: Samples, pools: Ints | None, repeat: int, fold: int, held: Flags
) -> Fold:
    """Classify the held-out samples, averaged by pool if there are `pools`."""
    rows, values = np.flatnonzero(held), samples.values[held]
    replicates = np.ones(len(rows), np.int64)
    if pools is not None:
        _, first, replicates = np.unique(pools[rows], return_index=True, return_counts=True)
        rows, values = rows[first], average(values, codes(pools[rows]))
    return Fold(repeat, fold, model.choice, rows, replicates, model.predict(values))


def hits_by_group(samples: Samples, alternatives: list[Tests]) -> Floats:
    """Alternative × group: how many tests were right. All must have tested the same rows."""
    rows = alternatives[0].rows
    groups, actual = codes(samples.groups[rows]), samples.classes[rows]
    return np.array([group_hits(groups, tests.predicted == actual) for tests in alternatives])


def permuted_accuracies(samples: Samples, recipe: Recipe, design: Design, times: int) -> Floats:
    """Held-out accuracy of the whole procedure on labels shuffled by group, `times` over."""
    jobs = [(samples, recipe, design, turn) for turn in range(times)]
    return np.array(run_jobs(_one_permutation, jobs, label="Permutations"))


def _one_fold(
    samples: Samples, recipe: Recipe, design: Design, repeat: int, fold: int, held: Flags
) -> Fold:
    model = fit(samples.rows(~held), recipe, design.seed)
    return tested(model, samples, design.pools, repeat, fold, held)


def _jackknife_at_once(
    samples: Samples, recipe: Recipe, setting: Setting, design: Design
) -> list[Fold]:
    (folds,) = design.splits(samples)
    values = prepare(samples, setting.transform)[1]
    task = values @ values.T, samples.classes, folds, recipe, setting.transform
    (trial,) = knn_trials(*task, design.seed) if setting.k else svm_trials(*task, svm.BUDGET)
    if not trial.converged:
        raise not_converged(setting)
    predicted, runner_up, margin = answers(trial.predicted, trial.scores)
    return [
        Fold(
            repeat, fold, Choice(setting), np.flatnonzero(held), np.ones(held.sum(), np.int64),
            Answers(predicted[held], runner_up[held], margin[held]),
        )
        for repeat, fold, held in design.held(samples)
    ]  # fmt: skip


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
