"""Splits and shuffles that keep groups whole. A split gives each sample's fold: 0, 1, …"""

import numpy as np

from .arrays import Flags, Ints
from .samples import codes


def jackknife(groups: Ints) -> Ints:
    """Each group is a fold."""
    return codes(groups)


def stratified(classes: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Deal the groups of each class, in random order, into at most `folds` folds.

    A group of several classes is dealt with the rarest of them.
    """
    groups = codes(groups)
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    strata = np.full(groups.max() + 1, len(rarity))
    np.minimum.at(strata, groups, rarity[classes])
    dealt = np.lexsort((rng.random(len(strata)), rng.permutation(len(rarity))[strata]))
    return (np.argsort(dealt) % folds)[groups]


def class_groups(classes: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """The distinct (class, group) pairs, as two arrays."""
    return np.divmod(np.unique(classes * (groups.max() + 1) + groups), groups.max() + 1)


def mixed(classes: Ints, groups: Ints) -> Flags:
    """For each group, whether it holds more than one class."""
    return np.bincount(class_groups(classes, groups)[1]) > 1


def shuffled(classes: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Labels under the null hypothesis: groups of one class trade labels, others mix inside."""
    groups = codes(groups)
    paired = mixed(classes, groups)
    labels = np.empty(len(paired), np.int64)
    labels[groups] = classes
    labels[~paired] = rng.permutation(labels[~paired])
    within = np.empty_like(classes)
    within[np.argsort(groups, kind="stable")] = classes[
        np.lexsort((rng.random(len(groups)), groups))
    ]
    return np.where(paired[groups], within, labels[groups])
