"""Splits and shuffles that keep groups whole. A split gives each sample's fold: 0, 1, …"""

import numpy as np

from .array_types import Flags, Ints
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


def places(owners: Ints, order: Ints) -> Ints:
    """How many samples of the same owner come before each, when they are taken in `order`."""
    order = order[np.argsort(owners[order], kind="stable")]
    before = np.empty_like(order)
    before[order] = np.arange(len(order)) - np.searchsorted(owners[order], owners[order])
    return before


def shuffled(classes: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """Labels under the null hypothesis. Samples that share a group and a label move together.

    Groups of one class trade labels with each other; the classes of a paired group trade places.
    """
    groups, count = codes(groups), classes.max() + 1
    cells, cell_of = np.unique(groups * count + classes, return_inverse=True)
    owners, labels = np.divmod(cells, count)
    blocks = np.where(mixed(classes, groups)[owners], owners, -1)
    labels[np.argsort(blocks, kind="stable")] = labels[np.lexsort((rng.random(len(cells)), blocks))]
    return labels[cell_of]
