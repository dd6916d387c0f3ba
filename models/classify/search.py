"""The choice of transform, model and parameters, by grouped folds of the training samples."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from . import knn, lda, svm_folds
from .array_types import Flags, Floats, Ints
from .folds import class_groups, stratified
from .preparation import prepare, suitable
from .recipe import Recipe, Setting
from .samples import Samples, codes

INNER_FOLDS = 10
MOST_SAMPLES = 1200  # a larger training set is searched on about this many, in whole groups
LARGE = 400  # samples, past which a search takes fewer folds and spares some SVMs
FIRST_PENALTIES = 3  # the smallest values of C, which a large search always tries
BUDGET = 100_000  # solver steps for one fit of a search
SIMPLEST_FIRST = ("lda", "linear", "knn", "polynomial", "rbf", "sigmoid")


class Trial(NamedTuple):
    """One setting, cross-validated."""

    setting: Setting
    predicted: Ints
    scores: Floats  # sample × class
    converged: bool = True

    @property
    def family(self) -> str:
        return self.setting.kernel.name if self.setting.kernel else self.setting.model


class Search(NamedTuple):
    trials: list[Trial]
    classes: Ints
    groups: Ints
    telling: bool = True  # if not, the scores are ignored and the simplest trial comes first

    def hits(self, trial: Trial) -> Floats:
        return group_hits(self.groups, trial.predicted == self.classes)

    def hits_of_choice(self) -> Floats:
        ranked = self.ranked()
        return self.hits(ranked[0]) if ranked else np.zeros(self.groups.max() + 1)

    def leading_transforms(self) -> set[str]:
        """Those of the choice and of the trial with most hits."""
        best = max(self.trials, key=lambda trial: self.hits(trial).sum())
        return {self.ranked()[0].setting.transform, best.setting.transform}

    def ranked(self) -> list[Trial]:
        """The converged trials, the choice first.

        Of those that tie with the best, the choice has the earliest transform, then the simplest
        family, then the most hits. Taking the outright best would mostly follow noise.
        """
        trials = [trial for trial in self.trials if trial.converged]
        if not (trials and self.telling):
            return trials
        hits = np.array([self.hits(trial) for trial in trials])
        families = [SIMPLEST_FIRST.index(trial.family) for trial in trials]
        tried = [trial.setting.transform for trial in trials]
        transforms = [tried.index(transform) for transform in tried]
        order = np.lexsort(np.array([-hits.sum(axis=1), families, transforms, ~ties(hits)]))
        return [trials[index] for index in order]


def group_hits(groups: Ints, right: Flags) -> Floats:
    """How many tests of each group were right."""
    return np.bincount(groups, right).astype(np.float64)


def ties(hits: Floats) -> Flags:
    """Which rows of per-group hits are within one standard error of the best, group for group."""
    behind = hits[hits.sum(axis=1).argmax()] - hits
    return behind.sum(axis=1) <= np.sqrt((behind**2).sum(axis=1))


def search(samples: Samples, recipe: Recipe, seed: int) -> Search:
    """Cross-validate the settings that `recipe` allows. The folds depend on no feature."""
    samples, folds = _inner_folds(samples, np.random.default_rng(seed))
    classes, large = samples.classes, len(samples) > LARGE
    transforms = suitable(samples) if recipe.transform == "auto" else [recipe.transform]
    # Holding out one of a class's two groups halves the class, which misleads a choice of model.
    scarce = np.median(np.bincount(class_groups(classes, samples.groups)[0])) <= 2
    found = Search([], classes, samples.groups, telling=not (scarce and recipe.model == "auto"))
    # SVMs cost most, so LDA and KNN screen their transforms: in a large search, even unasked.
    unasked = large and recipe.model == "svm" and len(transforms) > 1
    cheap, grams = Recipe() if unasked else recipe, {}
    for transform in transforms:
        values = prepare(samples, transform)[1]
        gram = grams[transform] = values @ values.T
        found.trials.extend(_lda_trials(values, gram, classes, folds, cheap, transform))
        found.trials.extend(knn_trials(gram, classes, folds, cheap, transform, seed))
    if found.trials:
        transforms = sorted(found.leading_transforms(), key=transforms.index)
    if unasked:
        found.trials.clear()
    for transform in transforms:
        task = grams[transform], classes, folds, recipe, transform
        found.trials.extend(svm_trials(*task, BUDGET, thrifty=large))
    return found


def _inner_folds(samples: Samples, rng: np.random.Generator) -> tuple[Samples, Ints]:
    """The samples to search on, with their groups numbered afresh, and the fold of each."""
    if len(samples) > MOST_SAMPLES:
        hundreds = stratified(samples.classes, samples.groups, -(-len(samples) // 100), rng)
        samples = samples.rows(hundreds < MOST_SAMPLES // 100)
    groups = codes(samples.groups)
    if groups.max() == 0:  # one group of a paired design: its samples are all there is to split
        groups = np.arange(len(samples))
    count = INNER_FOLDS // 2 if len(samples) > LARGE else INNER_FOLDS
    return replace(samples, groups=groups), stratified(samples.classes, groups, count, rng)


def _lda_trials(
    values: Floats, gram: Floats, classes: Ints, folds: Ints, recipe: Recipe, transform: str
) -> Iterator[Trial]:
    if shrinkages := recipe.shrinkages():
        scored = lda.cross_validate(values, gram, classes, folds, shrinkages)
        for shrinkage, scores in zip(shrinkages, scored, strict=True):
            yield Trial(Setting(transform, "lda", shrinkage=shrinkage), scores.argmax(1), scores)


def knn_trials(
    gram: Floats, classes: Ints, folds: Ints, recipe: Recipe, transform: str, seed: int
) -> Iterator[Trial]:
    if ks := recipe.neighbours():
        votes = knn.cross_validate(gram, classes, folds, ks, np.random.default_rng(seed))
        for k, voted in zip(ks, votes, strict=True):
            yield Trial(Setting(transform, "knn", k=k), *voted)


def svm_trials(
    gram: Floats, classes: Ints, folds: Ints, recipe: Recipe, transform: str, budget: int, *,
    thrifty: bool = False,
) -> Iterator[Trial]:  # fmt: skip
    """If `thrifty`, the largest penalties are left out once accuracy falls as C grows.

    Where classes overlap, they take most of the time and fit only noise.
    """
    for kernel in recipe.kernels(gram):
        matrix, trials = kernel.of_gram(gram), {}
        penalties = recipe.penalties(matrix)
        for stage in np.split(np.sort(penalties), [FIRST_PENALTIES] if thrifty else []):
            hits = [np.sum(trial.predicted == classes) for trial in trials.values()]
            if not len(stage) or (hits and hits[-1] < max(hits)):
                break
            scored = svm_folds.cross_validate(
                matrix, classes, folds, stage, convex=kernel.convex, budget=budget
            )
            for c, votes, margins, converged in zip(stage.tolist(), *scored, strict=True):
                setting = Setting(transform, "svm", kernel, c)
                trials[c] = Trial(setting, votes.argmax(axis=1), margins, bool(converged))
        yield from (trials[c] for c in penalties if c in trials)
