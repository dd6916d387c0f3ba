"""Recursive feature elimination by the weights of a linear SVM."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...warehouse.messages import count
from .array_types import Floats, Ints
from .fitting import not_converged
from .kernels import Kernel
from .linear import spread
from .machine import Pairs
from .model import Answers, Choice, answers
from .preparation import prepare
from .recipe import Selection, Setting
from .samples import ATTRIBUTE, Samples
from .svm import BUDGET
from .svm_folds import sorted_by
from .svm_weights import refit, squared_weights

PENALTY = 4.0  # over the samples' spread in the features that remain


@dataclass(frozen=True)
class Elimination:
    transform: str  # one that treats each feature alone
    c: float | None  # None scales it to each round's features
    sizes: list[int]  # features left in each round, from all of them down


class Round(NamedTuple):
    choice: Choice  # its SVM and its features
    answers: Answers
    dropped: Ints  # the columns that go after this round, weakest first


class _Remaining:
    """The features that are left, as dot products of the training samples with all samples."""

    def __init__(self, training: Floats, tests: Floats) -> None:
        self.columns = np.arange(training.shape[1])
        self.by_feature = np.empty((training.shape[1], len(training) + len(tests)))
        np.concatenate([training.T, tests.T], axis=1, out=self.by_feature)
        self.gram, self.with_tests = training @ training.T, training @ tests.T

    def drop_weakest(self, strengths: Floats, number: int) -> Ints:
        """Drop so many columns, and give them from the weakest up; of equals, the earlier."""
        candidates = np.flatnonzero(strengths <= np.partition(strengths, number - 1)[number - 1])
        weakest = candidates[np.argsort(strengths[candidates], kind="stable")[:number]]
        dropped, self.columns = self.columns[weakest], np.delete(self.columns, weakest)
        lost = self.by_feature[dropped]
        training, tests = lost[:, : len(self.gram)], lost[:, len(self.gram) :]
        self.gram -= np.dot(training.T, training)  # unlike @, quick for a single column
        self.with_tests -= np.dot(training.T, tests)
        return dropped


class _Fitter:
    """Fits linear SVMs to the same samples, each starting from the one before."""

    def __init__(self, classes: Ints, transform: str) -> None:
        self._classes, self._transform, self.by_class = classes, transform, sorted_by(classes)
        self._shares = np.zeros((len(classes), classes.max() + 1))

    def fit(self, gram: Floats, c: float) -> tuple[Setting, Pairs]:
        setting = Setting(self._transform, "svm", Kernel(), c)
        intercepts = np.zeros((self._shares.shape[1],) * 2)
        if not refit(gram, *self.by_class, c, BUDGET, self._shares, intercepts):
            raise not_converged(setting)
        return setting, Pairs(self._classes, self._shares * c, intercepts)


def schedule(features: int, step: float, *also: int) -> list[int]:
    """Sizes from `features` down to 1, by a share `step` of those left and at least by one."""
    sizes = [features]
    while sizes[-1] > 1:
        sizes.append(sizes[-1] - max(1, int(step * sizes[-1])))
    return sorted({*sizes, *also}, reverse=True)


def rank(samples: Samples, plan: Elimination) -> Ints:
    """The columns of features, from the last eliminated to the first."""
    return ranking(eliminate(samples, plan, samples.values[:0]))


def ranking(rounds: list[Round]) -> Ints:
    return np.concatenate([each.dropped for each in rounds])[::-1]


def eliminate(samples: Samples, plan: Elimination, tests: Floats) -> list[Round]:
    """Each round, with the answers that its features give for `tests`.

    Numeric attributes stay to the end, and do not count towards a size. The SVM that ranks is
    softer than the one that classifies: a hard margin rests on a few samples, and keeps the
    features that happen to suit those in place of informative ones.
    """
    preparation, values = prepare(samples, plan.transform)
    left, rounds = _Remaining(values, preparation.apply(tests)), []
    present, classes = np.unique(samples.classes, return_inverse=True)
    ranker, classifier = _Fitter(classes, plan.transform), _Fitter(classes, plan.transform)
    for size, following in zip(plan.sizes, [*plan.sizes[1:], 0], strict=True):
        hard = PENALTY / spread(left.gram)
        setting, pairs = ranker.fit(left.gram, plan.c or hard * len(present) / len(samples))
        strengths = squared_weights(left.by_feature, left.columns, *ranker.by_class, pairs.weights)
        strengths[samples.markers[left.columns] == ATTRIBUTE] = np.inf
        if len(tests) and not plan.c:
            setting, pairs = classifier.fit(left.gram, hard)
        choice = Choice(setting, Selection(left.columns, count(size, "feature")))
        found = answers(*pairs.classify(left.with_tests)).among(present)
        rounds.append(Round(choice, found, left.drop_weakest(strengths, size - following)))
    return rounds


def panel(samples: Samples, features: Ints) -> Selection:
    """These columns of features, with the numeric attributes."""
    columns = np.append(np.sort(features), np.flatnonzero(samples.markers == ATTRIBUTE))
    return Selection(columns, count(len(features), "feature"))
