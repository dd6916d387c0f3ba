"""The paper's grid search over log2 C and log2 γ."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..jobs import run_jobs
from .array_types import Floats, Ints
from .kernels import Kernel
from .search import BUDGET
from .svm_folds import cross_validate

COARSE = np.arange(-25.0, 26.0, 5.0)
REFINEMENTS = (np.arange(-5.0, 5.5, 1.0), np.arange(-1.0, 1.1, 0.25))  # around the best so far


class Point(NamedTuple):
    stage: int
    log2_c: float
    log2_gamma: float
    accuracy: float | None  # None where a fit did not converge


def best(points: list[Point]) -> Point | None:
    """The most accurate point that converged; of equals, the one with least C, then least γ."""
    scored = [point for point in points if point.accuracy is not None]
    return min(scored, key=lambda p: (-(p.accuracy or 0), p.log2_c, p.log2_gamma), default=None)


def search_grid(
    gram: Floats,
    classes: Ints,
    splits: list[Ints],
    kernel: Kernel,
    log2_c: Floats | None = None,
    log2_gamma: Floats | None = None,
) -> list[Point]:
    """Score the ranges given, or without any, the paper's three stages. No point comes twice.

    The linear kernel has no γ, and the polynomial's stays at 1 unless a range is given.
    """
    has_gamma = kernel.name in ("rbf", "sigmoid")
    stages = REFINEMENTS if log2_c is None and log2_gamma is None else ()
    cs = COARSE if log2_c is None else log2_c
    gammas = log2_gamma if log2_gamma is not None else COARSE if has_gamma else np.zeros(1)
    points: dict[tuple[float, float], Point] = {}
    for stage in range(len(stages) + 1):
        if stage:
            centre = best(list(points.values()))
            if centre is None:
                break
            cs = _around(centre.log2_c, stages[stage - 1])
            gammas = _around(centre.log2_gamma, stages[stage - 1]) if has_gamma else gammas
        jobs = [(gram, classes, splits, replace(kernel, gamma=2.0**g), 2.0**cs) for g in gammas]
        for gamma, row in zip(gammas, run_jobs(_score_row, jobs, label="Grid"), strict=True):
            for c, accuracy in zip(cs, row, strict=True):
                points.setdefault((c, gamma), Point(stage + 1, float(c), float(gamma), accuracy))
    return list(points.values())


def _around(centre: float, offsets: Floats) -> Floats:
    return (centre + offsets)[np.abs(centre + offsets) <= COARSE[-1]]


def _score_row(
    gram: Floats, classes: Ints, splits: list[Ints], kernel: Kernel, penalties: Floats
) -> list[float | None]:
    matrix, hits = kernel.of_gram(gram), np.zeros(len(penalties))
    for folds in splits:
        votes, _, converged = cross_validate(
            matrix, classes, folds, penalties, convex=kernel.convex, budget=BUDGET
        )
        hits += np.where(converged, (votes.argmax(axis=2) == classes).sum(axis=1), np.nan)
    return [None if np.isnan(each) else float(each) / len(classes) / len(splits) for each in hits]
