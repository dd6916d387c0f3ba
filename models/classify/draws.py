"""Accuracy by replication: libraries and averaged tests of given sizes, drawn at random."""

import numpy as np

from ..jobs import run_jobs
from .array_types import Flags, Ints
from .design import Design, Fold, HeldOut, Split, Tests
from .fitting import fit
from .folds import places
from .recipe import Recipe
from .samples import Samples, codes

# The numbers of replicates that are tried, as far as the samples allow.
LIBRARY_SIZES = (*range(1, 11), 12, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000)
TEST_SIZES = (*range(1, 11), 12, 15, 20)


def by_replicates(samples: Samples, recipe: Recipe, design: Design) -> dict[tuple[int, int], Tests]:
    """Tests by library replicates of a class, and test replicates of a pool.

    Each of `design.repeats` draws has a library of every size, each inside the next. A pair of
    sizes is left out unless every draw tests every class.
    """
    draws = range(1, design.repeats + 1)
    sizes = [size for size in LIBRARY_SIZES if size < np.bincount(samples.classes).min()]
    jobs = [(samples, recipe, design, size, draw) for size in sizes for draw in draws]
    results = iter(run_jobs(_one_library, jobs, label="Libraries"))
    cells = {}
    for size in sizes:
        by_draw = [next(results) for _ in draws]
        for replicates, *folds in zip(TEST_SIZES, *by_draw, strict=False):
            cells[size, replicates] = Tests.of(folds)
    return cells


def draw_library(samples: Samples, size: int, rng: np.random.Generator) -> tuple[Flags, Flags]:
    """`size` samples of each class, taken group by group, and the samples of all other groups."""
    groups = codes(samples.groups)
    order = np.lexsort((rng.random(len(samples)), rng.permutation(groups.max() + 1)[groups]))
    library = places(samples.classes, order) < size
    return library, ~np.isin(groups, groups[library])


def draw_tests(pools: Ints, free: Flags, size: int, rng: np.random.Generator) -> tuple[Ints, Flags]:
    """Cut the `free` samples of each pool into sets of `size`: their sets, and who is in one."""
    pools = np.where(free, pools, -1)
    sets = codes(pools * len(pools) + places(pools, rng.permutation(len(pools))) // size)
    return sets, free & (np.bincount(sets)[sets] == size)


def _one_library(
    samples: Samples, recipe: Recipe, design: Design, size: int, draw: int
) -> list[Fold]:
    """One library's tests at each of `TEST_SIZES`, for as long as every class has one."""
    rng = np.random.default_rng([design.seed, draw])
    library, free = draw_library(samples, size, rng)
    pools = np.arange(len(samples)) if design.pools is None else design.pools
    drawn = []
    for replicates in TEST_SIZES:
        sets, held = draw_tests(pools, free, replicates, rng)
        if len(np.unique(samples.classes[held])) <= samples.classes.max():
            break
        drawn.append((sets, held))
    if not drawn:
        return []
    model = fit(samples.rows(library), recipe, design.seed)
    return [HeldOut.of(samples, Split(draw, 1, held), sets).tested(model) for sets, held in drawn]
