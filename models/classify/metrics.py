"""Figures of merit for held-out predictions, with 95% intervals that count groups."""

import math
from typing import NamedTuple

import numpy as np

from .array_types import Flags, Floats, Ints
from .design import Tests
from .samples import Samples

Z = 1.959963984540054


class Metric(NamedTuple):
    name: str
    of_class: int | None
    value: float
    lower: float | None = None
    upper: float | None = None


def wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's score interval, which stays sound near 0 and 1."""
    middle = (share + Z * Z / (2 * trials)) / (1 + Z * Z / trials)
    half = Z / (trials + Z * Z) * math.sqrt(trials * share * (1 - share) + Z * Z / 4)
    return (middle - half if share > 0 else 0.0), (middle + half if share < 1 else 1.0)


def wald(share: float, trials: float) -> tuple[float, float]:
    """The interval of Doran et al.: E ± 2·sqrt(E(1 − E)/n), kept within 0 and 1."""
    half = 2 * math.sqrt(share * (1 - share) / trials)
    return max(0.0, share - half), min(1.0, share + half)


def accuracy(samples: Samples, tests: Tests, interval: str = "wilson") -> Metric:
    """The share of tests that were right."""
    right = tests.predicted == samples.classes[tests.rows]
    return _share("accuracy", None, right.mean(), _trials(samples, tests, None, interval), interval)


def measure(samples: Samples, tests: Tests, interval: str = "wilson") -> list[Metric]:
    """Every figure, overall and then by class."""
    actual, count = samples.classes[tests.rows], samples.classes.max() + 1
    confusion = np.bincount(actual * count + tests.predicted, minlength=count * count)
    confusion = confusion.reshape(count, count)
    recalls = confusion.diagonal() / confusion.sum(axis=1)
    trials = np.array([_trials(samples, tests, own, interval) for own in range(count)])
    metrics = [
        accuracy(samples, tests, interval),
        _share("balanced_accuracy", None, recalls.mean(), count**2 / (1 / trials).sum(), interval),
        Metric("mcc", None, mcc(confusion)),
        Metric("baseline", None, confusion.sum(axis=1).max() / len(actual)),
    ]
    if count == 2:
        scores = np.where(tests.predicted == 1, tests.margin, -tests.margin)
        metrics.append(Metric("roc_auc", None, roc_auc(actual == 1, scores)))
    for own in range(count):
        against_rest = np.bincount(2 * (actual == own) + (tests.predicted == own), minlength=4)
        metrics.append(_share("accuracy", own, recalls[own], trials[own], interval))
        metrics.append(Metric("mcc", own, mcc(against_rest.reshape(2, 2))))
    return metrics


def mcc(confusion: Ints) -> float:
    """Matthews' correlation of a table of actual by predicted counts; 0 where it is undefined."""
    shares = confusion / confusion.sum()
    actual, predicted = shares.sum(axis=1), shares.sum(axis=0)
    variance = (1 - actual @ actual) * (1 - predicted @ predicted)
    if variance < 1e-14:
        return 0.0
    return float(np.clip((shares.trace() - actual @ predicted) / math.sqrt(variance), -1, 1))


def roc_auc(positive: Flags, scores: Floats) -> float:
    """The chance that a positive outscores a negative, with ties counted half."""
    negatives = np.sort(scores[~positive])
    beaten = [np.searchsorted(negatives, scores[positive], side) for side in ("left", "right")]
    return float(np.mean(beaten) / len(negatives))


def permutation_test(observed: float, shuffled: Floats) -> list[Metric]:
    """The p-value, which counts the observed labels as one shuffle, and the shuffles' range."""
    as_good = int((shuffled >= observed - 1e-12).sum())
    return [
        Metric("permutation_p", None, (as_good + 1) / (len(shuffled) + 1)),
        Metric("permuted_accuracy", None, shuffled.mean(), *np.quantile(shuffled, [0.025, 0.975])),
    ]


def _share(name: str, own: int | None, share: float, trials: float, interval: str) -> Metric:
    bounds = (wald if interval == "paper" else wilson)(float(share), trials)
    return Metric(name, own, float(share), *bounds)


def _trials(samples: Samples, tests: Tests, own: int | None, interval: str) -> float:
    """How many independent trials stand behind the tests of one class, or of all.

    The paper counts samples. We count groups, fewer if their sizes differ (Kish's effective
    number), or the tests of one repeat if averaging left fewer still. Repeats add none.
    """
    mine = np.ones(len(samples), bool) if own is None else samples.classes == own
    if interval == "paper":
        return float(mine.sum())
    sizes = np.bincount(samples.groups[mine])
    return min(sizes.sum() ** 2 / (sizes @ sizes), mine[tests.rows].sum() / tests.repeat.max())
