"""Which markers are worth running: every combination scored, and the choice itself held out."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..jobs import run_jobs
from .array_types import Floats, Ints
from .design import Design, Fold, HeldOut, Split, Tests
from .evaluation import hits_by_group
from .fitting import fit_best
from .recipe import Recipe, Selection
from .samples import ATTRIBUTE, Samples
from .search import search, ties


class MarkerSet(NamedTuple):
    markers: tuple[int, ...]
    selection: Selection


class Entry(NamedTuple):
    """One marker set under one recipe, cross-validated."""

    marker_set: MarkerSet
    recipe: Recipe
    tests: Tests
    as_good_as_best: bool
    chosen: bool


def marker_sets(markers: Ints, names: list[str], largest: int) -> list[MarkerSet]:
    """Every combination of up to `largest` markers, smallest first. Attributes are in all."""
    return [
        MarkerSet(
            chosen,
            Selection(
                np.flatnonzero(np.isin(markers, [*chosen, ATTRIBUTE])),
                ",".join(names[marker] for marker in chosen),
            ),
        )
        for size in range(1, largest + 1)
        for chosen in combinations(range(len(names)), size)
    ]


def smallest_as_good(hits: Floats, sizes: list[int]) -> int:
    """Of the rows of per-group hits that tie with the best, the smallest, then most accurate."""
    return int(np.lexsort(np.array([-hits.sum(axis=1), sizes, ~ties(hits)]))[0])


def select_markers(
    sets: list[MarkerSet], recipes: list[Recipe], samples: Samples, seed: int
) -> Selection:
    """The choice that `compare` makes in a training fold. With two arguments bound, a Selector."""
    entries = [(each, recipe) for each in sets for recipe in recipes]
    hits = [
        search(samples.columns(each.selection.columns), recipe, seed).hits_of_choice()
        for each, recipe in entries
    ]
    sizes = [len(each.markers) for each, _ in entries]
    return entries[smallest_as_good(np.array(hits), sizes)][0].selection


def compare(
    samples: Samples, sets: list[MarkerSet], recipes: list[Recipe], design: Design
) -> tuple[list[Entry], list[Fold]]:
    """Cross-validate each set under each recipe, and also the procedure of choosing among them.

    For the latter, each fold answers with the entry that its training samples alone favour.
    """
    pairs = [(each, recipe) for each in sets for recipe in recipes]
    sizes = [len(each.markers) for each, _ in pairs]
    splits = design.splits(samples)
    jobs = [(samples, each, recipes, design, split) for split in splits for each in sets]
    results = [trial for job in run_jobs(_try_set, jobs, label="Marker sets") for trial in job]
    folds, inner_hits = zip(*results, strict=True)
    nested = [
        folds[start + smallest_as_good(np.array(inner_hits[start : start + len(pairs)]), sizes)]
        for start in range(0, len(folds), len(pairs))
    ]

    tests = [Tests.of(list(folds[index :: len(pairs)])) for index in range(len(pairs))]
    hits = hits_by_group(samples, tests)
    tied, chosen = ties(hits), smallest_as_good(hits, sizes)
    entries = [
        Entry(*pair, tests[index], bool(tied[index]), index == chosen)
        for index, pair in enumerate(pairs)
    ]
    return entries, nested


def _try_set(
    samples: Samples, marker_set: MarkerSet, recipes: list[Recipe], design: Design, split: Split
) -> list[tuple[Fold, Floats]]:
    """Under each recipe: one split's tests, and the hits by group inside its training samples."""
    training = samples.columns(marker_set.selection.columns).rows(~split.held)
    held, results = HeldOut.of(samples, split, design.pools), []
    for recipe in recipes:
        found = search(training, recipe, design.seed)
        model = fit_best(training, found, design.seed).after(marker_set.selection)
        results.append((held.tested(model), found.hits_of_choice()))
    return results
