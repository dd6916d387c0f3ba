"""`tune`: the landscape of an SVM's score over C and γ."""

import math
from functools import partial

import numpy as np

from ....warehouse.commit import build
from ....warehouse.draft import Draft
from ....warehouse.messages import UserError
from ....warehouse.store import Run, Warehouse
from ..array_types import Floats
from ..design import Design
from ..grid import best, search_grid
from ..kernels import Kernel
from ..preparation import prepare
from ..question import Question
from ..recipe import Recipe
from ..study import Study, load_study
from .results import write_design

MOST_SAMPLES = 10_000
MOST_POINTS = 10_000
LARGEST_LOG2 = 50


def tune(
    warehouse: Warehouse,
    dataset: str,
    question: Question,
    recipe: Recipe,
    *,
    log2c: str | None = None,
    log2gamma: str | None = None,
    name: str | None = None,
) -> Run:
    """Score the SVM with the recipe's transform, kernel, degree and theta."""
    recipe, transform = recipe.implied(), recipe.transform
    kernel = Kernel(recipe.kernel or "rbf", degree=recipe.degree or 3, theta=recipe.theta)
    if log2gamma and kernel.name == "linear":
        raise UserError("The linear kernel has no gamma. Leave out --log2gamma.")
    ranges = _steps(log2c, "--log2c"), _steps(log2gamma, "--log2gamma")
    _check_size(math.prod(11 if each is None else len(each) for each in ranges))
    study = load_study(warehouse, dataset, question)
    study.check_transform(transform)
    if len(study.samples) > MOST_SAMPLES:
        raise UserError(
            f"{len(study.samples):,} samples are past the limit of {MOST_SAMPLES:,} for a kernel "
            "matrix. Select fewer with --where, or let `train` tune the model."
        )
    design = study.design(cheap_jackknife=kernel.convex)
    parameters = {"kernel": kernel.name, "degree": kernel.degree, "theta": kernel.theta}
    parameters |= {"transform": transform, "log2c": log2c, "log2gamma": log2gamma}
    fill = partial(_write_grid, study, design, kernel, transform, ranges)
    return build(warehouse, study.plan("tune", design, parameters, name), fill)


def _write_grid(
    study: Study,
    design: Design,
    kernel: Kernel,
    transform: str,
    ranges: tuple[Floats | None, Floats | None],
    draft: Draft,
) -> None:
    samples = study.samples
    values = prepare(samples, transform)[1]
    points = search_grid(values @ values.T, samples.classes, design.dealt(samples), kernel, *ranges)
    highest = best(points)
    rows = [
        point._asdict()
        | {"converged": point.accuracy is not None, "best": point is highest}
        | ({"log2_gamma": None} if kernel.name == "linear" else {})
        for point in points
    ]
    write_design(draft, study, design, "svm")
    draft.write("search_scores", rows)


def _steps(text: str | None, option: str) -> Floats | None:
    """The values of LO:HI:STEP, both ends included."""
    if text is None:
        return None
    try:
        low, high, step = map(float, text.split(":"))
    except ValueError:
        raise UserError(
            f"{option} takes LO:HI:STEP, as in {option}=-5:15:2; got {text!r}."
        ) from None
    if not (-LARGEST_LOG2 <= low <= high <= LARGEST_LOG2 and 0 < step < math.inf):
        raise UserError(f"{option}={text} must rise by a positive step, within ±{LARGEST_LOG2}.")
    points = np.floor((high - low) / step + 1e-9) + 1
    _check_size(points)
    return np.round(low + step * np.arange(points), 10)


def _check_size(points: float) -> None:
    if points > MOST_POINTS:
        raise UserError(
            f"A grid of {points:,.0f} points is past the limit of {MOST_POINTS:,}. Widen the step."
        )
