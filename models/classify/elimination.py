"""Recursive feature elimination by the weights of a linear SVM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...warehouse.messages import count
from .arrays import Ints
from .kernels import Kernel, spread
from .model import Choice, Model, not_converged
from .preparation import Preparation, prepare
from .recipe import Selection, Setting
from .samples import ATTRIBUTE, Samples
from .svm import BUDGET, Machine
from .svm_folds import sorted_by
from .svm_weights import refit, squared_weights

PENALTY = 4.0  # over the samples' spread in the features that remain


@dataclass(frozen=True)
class Elimination:
    transform: str  # one that treats each feature alone
    c: float | None  # None scales it to each round's features
    sizes: list[int]  # features left in each round, from all of them down


def schedule(features: int, step: float, *also: int) -> list[int]:
    """Sizes from `features` down to 1, by a share `step` of those left and at least by one."""
    sizes = [features]
    while sizes[-1] > 1:
        sizes.append(sizes[-1] - max(1, int(step * sizes[-1])))
    return sorted({*sizes, *also}, reverse=True)


def eliminate(samples: Samples, plan: Elimination) -> Iterator[tuple[Model, Ints]]:
    """Each round's SVM, which takes all features, and the columns that it drops, weakest first.

    Numeric attributes stay to the end, and do not count towards a size.
    """
    present, classes = np.unique(samples.classes, return_inverse=True)
    order, starts = sorted_by(classes)
    preparation, values = prepare(samples, plan.transform)
    gram, columns = values @ values.T, np.arange(values.shape[1])
    shares = np.zeros((len(classes), len(present)))
    for size, following in zip(plan.sizes, [*plan.sizes[1:], 0], strict=True):
        c = plan.c or PENALTY / spread(gram)
        setting = Setting(plan.transform, "svm", Kernel(), c)
        intercepts = np.zeros((len(present), len(present)))
        if not refit(gram, order, starts, c, BUDGET, shares, intercepts):
            raise not_converged(setting)
        machine = Machine(Kernel(), np.arange(len(values)), values, classes, shares * c, intercepts)
        choice = Choice(setting, Selection(columns, count(size, "feature")))
        strengths = squared_weights(values, order, starts, machine.weights)
        strengths[samples.markers[columns] == ATTRIBUTE] = np.inf
        weakest, kept = np.split(np.argsort(strengths, kind="stable"), [size - following])
        yield Model(choice, _narrowed(preparation, columns), machine, present), columns[weakest]

        kept.sort()
        lost = values.take(weakest, axis=1)
        gram -= lost @ lost.T
        values, columns = values.take(kept, axis=1), columns[kept]


def rank(samples: Samples, plan: Elimination) -> Ints:
    """The columns of features, from the last eliminated to the first."""
    return np.concatenate([dropped for _, dropped in eliminate(samples, plan)])[::-1]


def panel(samples: Samples, features: Ints) -> Selection:
    """These columns of features, with the numeric attributes."""
    columns = np.append(np.sort(features), np.flatnonzero(samples.markers == ATTRIBUTE))
    return Selection(columns, count(len(features), "feature"))


def _narrowed(whole: Preparation, columns: Ints) -> Preparation:
    terms = ("markers", "fill", "centre", "scale")
    return replace(whole, **{term: getattr(whole, term)[columns] for term in terms})
