"""A random forest to compare with: grown by scikit-learn, kept as a plain table of nodes."""

from dataclasses import dataclass

import numpy as np

from .array_types import Floats, Ints

TREES = 100
LEAF = -1


@dataclass(frozen=True)
class Forest:
    """Nodes of all trees in one numbering. A value at or below the threshold goes to `below`."""

    trees: Ints
    features: Ints  # LEAF where the node does not split
    thresholds: Floats
    below: Ints
    above: Ints
    classes: Ints  # the commonest at each node

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        rounded = values.astype(np.float32)  # as the thresholds were chosen
        roots = np.unique(self.trees, return_index=True)[1]
        nodes, rows = np.tile(roots, (len(values), 1)), np.arange(len(values))[:, None]
        while (splits := self.features[nodes] != LEAF).any():
            low = rounded[rows, self.features[nodes]] <= self.thresholds[nodes]
            nodes = np.where(splits, np.where(low, self.below[nodes], self.above[nodes]), nodes)
        shares = np.zeros((len(values), self.classes.max() + 1))
        np.add.at(shares, (rows, self.classes[nodes]), 1 / len(roots))
        return shares.argmax(axis=1), shares


def fit_forest(values: Floats, classes: Ints, rng: np.random.Generator) -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    grown = RandomForestClassifier(TREES, random_state=int(rng.integers(2**31)))
    trees = [each.tree_ for each in grown.fit(values, classes).estimators_]
    sizes = [tree.node_count for tree in trees]
    offsets = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    return Forest(
        trees=np.repeat(np.arange(TREES), sizes),
        features=np.concatenate([np.maximum(tree.feature, LEAF) for tree in trees]),
        thresholds=np.concatenate([tree.threshold for tree in trees]),
        below=np.concatenate([tree.children_left for tree in trees]) + offsets,
        above=np.concatenate([tree.children_right for tree in trees]) + offsets,
        classes=np.concatenate([tree.value[:, 0].argmax(axis=1) for tree in trees]),
    )
