"""Fits a whole pipeline to training samples: selection, preparation and classifier."""

import numpy as np

from ...warehouse.messages import UserError
from .forest import fit_forest
from .knn import fit_knn
from .lda import fit_lda
from .model import Choice, Model, answers
from .preparation import prepare
from .recipe import Recipe, Setting
from .samples import Samples
from .search import Search, search
from .svm import fit_svm


def fit(samples: Samples, recipe: Recipe, seed: int) -> Model:
    """Select features, choose what `recipe` leaves open, and fit: all from `samples` alone."""
    selection = recipe.select(samples, seed) if recipe.select else None
    samples = samples.columns(selection.columns if selection else None)
    if setting := recipe.fixed():
        model = _fit_choice(samples, Choice(setting), seed)
        if model is None:
            raise not_converged(setting)
    else:
        model = fit_best(samples, search(samples, recipe, seed), seed)
    return model.after(selection)


def fit_best(samples: Samples, found: Search, seed: int) -> Model:
    """Fit the first choice of a search that also converges on all of `samples`."""
    ranked = found.ranked()
    for passed_over, trial in enumerate(ranked, len(found.trials) - len(ranked)):
        margins = np.abs(answers(trial.predicted, trial.scores).margin)
        choice = Choice(
            trial.setting,
            inner_accuracy=float(np.mean(trial.predicted == found.classes)),
            unconverged=passed_over,
            margin_unit=float(np.median(margins)) or 1.0,
        )
        if model := _fit_choice(samples, choice, seed):
            return model
    raise not_converged(found.trials[0].setting)


def not_converged(setting: Setting) -> UserError:
    return UserError(
        f"The fit did not converge with {setting}. "
        "Give a smaller --c, or leave out --c and --transform to have them chosen."
    )


def _fit_choice(samples: Samples, choice: Choice, seed: int) -> Model | None:
    setting, rng = choice.setting, np.random.default_rng(seed)
    present, classes = np.unique(samples.classes, return_inverse=True)
    preparation, values = prepare(samples, setting.transform)
    if setting.kernel and setting.c:
        classifier = fit_svm(values, classes, setting.kernel, setting.c)
        if not classifier.converged:
            return None
    elif setting.k:
        classifier = fit_knn(values, classes, setting.k, rng)
    elif setting.shrinkage:
        (classifier,) = fit_lda(values, classes, [setting.shrinkage])
    else:
        classifier = fit_forest(values, classes, rng)
    return Model(choice, preparation, classifier, present)
