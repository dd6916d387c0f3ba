"""The choice of transform, model and parameters, by grouped folds of the training samples."""

from collections.abc import Iterator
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
    rng = np.random.default_rng(seed)
    if len(samples) > MOST_SAMPLES:
        hundreds = stratified(samples.classes, samples.groups, -(-len(samples) // 100), rng)
        samples = samples.rows(hundreds < MOST_SAMPLES // 100)
    groups = codes(samples.groups)
    if groups.max() == 0:  # one group of a paired design: its samples are all there is to split
        groups = np.arange(len(samples))
    large = len(samples) > MOST_SAMPLES // 3
    count = INNER_FOLDS // 2 if large else INNER_FOLDS
    folds = stratified(samples.classes, groups, count, rng)
    transforms = suitable(samples) if recipe.transform == "auto" else [recipe.transform]
    # Holding out one of a class's two groups halves the class, which misleads a choice of model.
    scarce = np.median(np.bincount(class_groups(samples.classes, groups)[0])) <= 2
    found = Search([], samples.classes, groups, telling=not (scarce and recipe.model == "auto"))
    # SVMs cost most, so LDA and KNN screen their transforms: in a large search, even unasked.
    unasked = large and recipe.model == "svm" and len(transforms) > 1
    cheap, grams = Recipe() if unasked else recipe, {}
    for transform in transforms:
        values = prepare(samples, transform)[1]
        gram = grams[transform] = values @ values.T
        found.trials.extend(_lda_trials(values, gram, samples.classes, folds, cheap, transform))
        found.trials.extend(knn_trials(gram, samples.classes, folds, cheap, transform, seed))
    if found.trials:
        leaders = found.ranked()[0], max(found.trials, key=lambda trial: found.hits(trial).sum())
        transforms = [t for t in transforms if t in (each.setting.transform for each in leaders)]
    if unasked:
        found.trials.clear()
    for transform in transforms:
        gram = grams[transform]
        found.trials.extend(svm_trials(gram, samples.classes, folds, recipe, transform, BUDGET))
    return found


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
    gram: Floats, classes: Ints, folds: Ints, recipe: Recipe, transform: str, budget: int
) -> Iterator[Trial]:
    for kernel in recipe.kernels(gram):
        matrix = kernel.of_gram(gram)
        penalties = recipe.penalties(matrix)
        votes, margins, converged = svm_folds.cross_validate(
            matrix, classes, folds, np.sort(penalties), convex=kernel.convex, budget=budget
        )
        for c, at in zip(penalties, np.argsort(np.argsort(penalties)), strict=True):
            setting = Setting(transform, "svm", kernel, c)
            yield Trial(setting, votes[at].argmax(axis=1), margins[at], bool(converged[at]))
