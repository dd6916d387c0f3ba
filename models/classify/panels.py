"""How few features will do: every panel size scored, and the choice of a size itself held out."""

from dataclasses import dataclass, replace
from operator import call
from typing import Any, NamedTuple

import numpy as np

from ..jobs import run_jobs
from .array_types import Flags, Floats, Ints
from .design import Design, Fold, HeldOut, Split, Tests
from .elimination import Elimination, eliminate, panel, rank, ranking
from .evaluation import hits_by_group
from .folds import mixed
from .markers import smallest_as_good
from .recipe import Selection
from .samples import Samples, codes
from .search import ties

INNER_FOLDS = 5


@dataclass(frozen=True)
class Rule:
    """How a panel is chosen: a stated size, or the smallest that keeps a stated accuracy.

    With neither, or if no size keeps it, the panel is the smallest that ties with the best.
    """

    elimination: Elimination
    size: int | None = None
    accuracy: float | None = None


class Curve(NamedTuple):
    """Held-out results at each size of an elimination, the largest first."""

    tests: list[Tests]
    as_good_as_best: Flags
    chosen: int  # the place of the size that the rule picks


class Ranked(NamedTuple):
    ranking: Ints  # the columns from the best to the worst, by all samples
    curve: Curve
    fold_rankings: Ints  # the same, by each training fold
    nested: list[Fold]  # each at the size that its training samples alone favour


def rank_in_folds(samples: Samples, rule: Rule, design: Design) -> Ranked:
    """Eliminate in each training fold, and test each of its panels on the fold held out."""
    splits = design.splits(samples)
    jobs = [  # in one queue, the longest first, so that no core waits
        (job, samples, rule, design, split) for job in (_place, _test_sizes) for split in splits
    ]
    results: list[Any] = run_jobs(call, [*jobs, (rank, samples, rule.elimination)], label="Folds")
    by_fold, rankings = zip(*results[len(splits) : -1], strict=True)
    nested = [folds[place] for folds, place in zip(by_fold, results[: len(splits)], strict=True)]
    return Ranked(results[-1], _curve(samples, rule, list(by_fold)), np.array(rankings), nested)


def select_panel(
    rule: Rule, groups: Ints, design: Design, samples: Samples, seed: int
) -> Selection:
    """The choice that `rank_in_folds` makes in a training fold.

    With the rule and the whole study's groups and design bound, it is a Selector.
    """
    inner = _inner_design(design, samples, np.isin(groups, samples.groups))
    size = rule.elimination.sizes[_choose(samples, rule, replace(inner, seed=seed))]
    return panel(samples, rank(samples, rule.elimination)[:size])


def _place(samples: Samples, rule: Rule, design: Design, split: Split) -> int:
    """The place of the size that a split's training samples favour."""
    training = samples.rows(~split.held)
    return _choose(training, rule, _inner_design(design, training, ~split.held))


def _inner_design(design: Design, training: Samples, rows: Flags) -> Design:
    """Folds of the `training` samples, which are these `rows` of those that `design` splits.

    Their tests average as many replicates as the outer ones. With fewer, they would ask for more
    features than the stored panel has, and flatter it.
    """
    if design.pools is None:
        return Design(INNER_FOLDS, seed=design.seed)
    # Shuffled labels can cut across pools.
    pools = codes(design.pools[rows] * (training.classes.max() + 1) + training.classes)
    if design.folds and mixed(training.groups, pools).any():
        return Design(max(2, design.folds - 1), 1, pools, design.seed)
    return Design(INNER_FOLDS, 1, pools, design.seed)


def _test_sizes(
    samples: Samples, rule: Rule, design: Design, split: Split
) -> tuple[list[Fold], Ints]:
    """One split's tests at each size, and its training samples' ranking."""
    held = HeldOut.of(samples, split, design.pools)
    rounds = eliminate(samples.rows(~split.held), rule.elimination, held.values)
    return [held.answered(each.choice, each.answers) for each in rounds], ranking(rounds)


def _choose(samples: Samples, rule: Rule, design: Design) -> int:
    """The place of the size that the rule picks from these samples alone."""
    if rule.size:
        return rule.elimination.sizes.index(rule.size)
    if not np.ptp(samples.groups):  # one group of a paired design: split its samples
        samples = replace(samples, groups=np.arange(len(samples)))
    by_fold = [_test_sizes(samples, rule, design, split)[0] for split in design.splits(samples)]
    return _curve(samples, rule, by_fold).chosen


def _curve(samples: Samples, rule: Rule, by_fold: list[list[Fold]]) -> Curve:
    tests = [Tests.of(list(folds)) for folds in zip(*by_fold, strict=True)]
    hits = hits_by_group(samples, tests)
    return Curve(tests, ties(hits), _pick(rule, hits, len(tests[0].rows)))


def _pick(rule: Rule, hits: Floats, tests: int) -> int:
    sizes = rule.elimination.sizes
    if rule.size:
        return sizes.index(rule.size)
    if rule.accuracy and (keeps := hits.sum(axis=1) / tests >= rule.accuracy).any():
        return int(np.flatnonzero(keeps)[-1])
    return smallest_as_good(hits, sizes)
