"""A trained first stage, as tables."""

from itertools import product

import numpy as np

from ...warehouse.draft import Draft
from ...warehouse.store import Run, Warehouse
from .hmsvm import Weights
from .levels import Levels
from .states import Model, feature_names

STATES = ("silent", "expressed")
TRANSITIONS = tuple(f"{before} to {after}" for before, after in product(STATES, STATES))


def write_model(draft: Draft, model: Model) -> None:
    weights, levels = model.weights, model.levels
    for kind, terms, values in (
        ("emission", feature_names(paper=levels is None), weights.emission),
        ("transition", TRANSITIONS, weights.transition.ravel()),
    ):
        draft.write("hmsvm_weights", {"kind": kind, "term": list(terms), "weight": values})
    if levels is not None:
        draft.write("signal_levels", {"level": np.arange(len(levels.height)), **vars(levels)})


def read_model(warehouse: Warehouse, run: Run) -> Model:
    weight = dict(warehouse.rows("SELECT term, weight FROM hmsvm_weights", [run]))
    query = "SELECT height, share, ending FROM signal_levels ORDER BY level"
    height, share, ending = np.array(warehouse.rows(query, [run])).reshape(-1, 3).T.copy()
    levels = Levels(height, share, ending[0]) if len(height) else None
    emission = np.array([weight[term] for term in feature_names(paper=levels is None)])
    transition = np.array([weight[term] for term in TRANSITIONS]).reshape(2, 2)
    return Model(Weights(emission, transition), levels)
