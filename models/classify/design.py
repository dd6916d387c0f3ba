"""How samples are held out, and the answers that they get."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .array_types import Flags, Floats, Ints
from .folds import jackknife, stratified
from .model import Answers, Choice, Model
from .samples import Samples, average, codes


class Split(NamedTuple):
    repeat: int  # from 1
    fold: int  # from 1
    held: Flags  # the samples that are held out


@dataclass(frozen=True)
class Design:
    """How samples are held out."""

    folds: int | None = None  # None is the jackknife
    repeats: int = 1
    pools: Ints | None = None  # held-out samples of one pool are averaged and classified once
    seed: int = 0

    def dealt(self, samples: Samples) -> list[Ints]:
        """Each sample's fold, in each repeat."""
        if self.folds is None:
            return [jackknife(samples.groups)]
        rng = np.random.default_rng(self.seed)
        return [
            stratified(samples.classes, samples.groups, self.folds, rng)
            for _ in range(self.repeats)
        ]

    def splits(self, samples: Samples) -> list[Split]:
        return [
            Split(repeat, fold + 1, folds == fold)
            for repeat, folds in enumerate(self.dealt(samples), 1)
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


class HeldOut(NamedTuple):
    """The tests of one split."""

    split: Split
    rows: Ints
    replicates: Ints
    values: Floats

    @staticmethod
    def of(samples: Samples, split: Split, pools: Ints | None) -> "HeldOut":
        """The held-out samples, averaged by pool if there are `pools`."""
        rows, values = np.flatnonzero(split.held), samples.values[split.held]
        if pools is None:
            return HeldOut(split, rows, np.ones(len(rows), np.int64), values)
        _, first, replicates = np.unique(pools[rows], return_index=True, return_counts=True)
        return HeldOut(split, rows[first], replicates, average(values, codes(pools[rows])))

    def answered(self, choice: Choice, answers: Answers) -> Fold:
        return Fold(self.split.repeat, self.split.fold, choice, self.rows, self.replicates, answers)

    def tested(self, model: Model) -> Fold:
        return self.answered(model.choice, model.predict(self.values))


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
