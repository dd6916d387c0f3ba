"""Recursive feature elimination by the weights of a linear SVM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...warehouse.messages import count
from .array_types import Floats, Ints
from .fitting import not_converged
from .kernels import Kernel
from .linear import spread
from .machine import Machine
from .model import Choice, Model
from .preparation import Preparation, prepare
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


class _Round(NamedTuple):
    columns: Ints  # those that remain
    values: Floats  # prepared, of those columns
    gram: Floats  # their dot products, until the next round
    ranker: tuple[Setting, Machine]  # the fit whose weights were compared
    dropped: Ints  # the columns that go after this round, weakest first


class _Fitter:
    """Fits linear SVMs to the same samples, each starting from the one before."""

    def __init__(self, samples: Samples, transform: str) -> None:
        self.transform = transform
        self.present, self.classes = np.unique(samples.classes, return_inverse=True)
        self.by_class = sorted_by(self.classes)
        self._shares = np.zeros((len(samples), len(self.present)))

    def fit(self, values: Floats, gram: Floats, c: float) -> tuple[Setting, Machine]:
        setting = Setting(self.transform, "svm", Kernel(), c)
        intercepts = np.zeros((len(self.present), len(self.present)))
        if not refit(gram, *self.by_class, c, BUDGET, self._shares, intercepts):
            raise not_converged(setting)
        rows, weights = np.arange(len(values)), self._shares * c
        return setting, Machine(Kernel(), rows, values, self.classes, weights, intercepts)


def schedule(features: int, step: float, *also: int) -> list[int]:
    """Sizes from `features` down to 1, by a share `step` of those left and at least by one."""
    sizes = [features]
    while sizes[-1] > 1:
        sizes.append(sizes[-1] - max(1, int(step * sizes[-1])))
    return sorted({*sizes, *also}, reverse=True)


def rank(samples: Samples, plan: Elimination) -> Ints:
    """The columns of features, from the last eliminated to the first."""
    rounds = _rounds(samples, prepare(samples, plan.transform)[1], plan)
    return np.concatenate([each.dropped for each in rounds])[::-1]


def eliminate(samples: Samples, plan: Elimination) -> Iterator[tuple[Model, Ints]]:
    """A classifier on each round's features, and the columns that go next, weakest first."""
    whole, prepared = prepare(samples, plan.transform)
    fitter, rounds = _Fitter(samples, plan.transform), _rounds(samples, prepared, plan)
    for size, (columns, values, gram, ranker, dropped) in zip(plan.sizes, rounds, strict=True):
        setting, machine = ranker if plan.c else fitter.fit(values, gram, PENALTY / spread(gram))
        choice = Choice(setting, Selection(columns, count(size, "feature")))
        yield Model(choice, _narrowed(whole, columns), machine, fitter.present), dropped


def panel(samples: Samples, features: Ints) -> Selection:
    """These columns of features, with the numeric attributes."""
    columns = np.append(np.sort(features), np.flatnonzero(samples.markers == ATTRIBUTE))
    return Selection(columns, count(len(features), "feature"))


def _rounds(samples: Samples, values: Floats, plan: Elimination) -> Iterator[_Round]:
    """Numeric attributes stay to the end, and do not count towards a size.

    The SVM that ranks is softer than the one that classifies. A hard margin rests on a few
    samples, and keeps the features that happen to suit those in place of informative ones.
    """
    fitter = _Fitter(samples, plan.transform)
    softened = PENALTY * len(fitter.present) / len(samples)
    gram, columns = values @ values.T, np.arange(values.shape[1])
    for size, following in zip(plan.sizes, [*plan.sizes[1:], 0], strict=True):
        setting, machine = fitter.fit(values, gram, plan.c or softened / spread(gram))
        strengths = squared_weights(values, *fitter.by_class, machine.weights)
        strengths[samples.markers[columns] == ATTRIBUTE] = np.inf
        order = np.argsort(strengths, kind="stable")
        weakest, kept = order[: size - following], np.sort(order[size - following :])
        yield _Round(columns, values, gram, (setting, machine), columns[weakest])

        lost = values.take(weakest, axis=1)
        gram -= np.dot(lost, lost.T)  # unlike @, quick for a single column
        values, columns = values.take(kept, axis=1), columns[kept]


def _narrowed(whole: Preparation, columns: Ints) -> Preparation:
    terms = ("markers", "fill", "centre", "scale")
    return replace(whole, **{term: getattr(whole, term)[columns] for term in terms})
