"""A whole pipeline fitted to training samples: selection, preparation and classifier."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...warehouse.messages import UserError
from .array_types import Floats, Ints
from .forest import Forest, fit_forest
from .knn import Neighbours, fit_knn
from .lda import Discriminant, fit_lda
from .preparation import Preparation, prepare
from .recipe import Recipe, Selection, Setting
from .samples import Samples
from .search import Search, search
from .svm import Machine, fit_svm

Classifier = Discriminant | Forest | Machine | Neighbours


class Answers(NamedTuple):
    predicted: Ints
    runner_up: Ints
    margin: Floats  # the predicted class's score less the runner-up's


@dataclass(frozen=True)
class Choice:
    """What a training fold settled on."""

    setting: Setting
    selection: Selection | None = None
    inner_accuracy: float | None = None  # of the winner of a search, so optimistic
    unconverged: int = 0  # settings passed over because a fit did not converge
    margin_unit: float = 1.0  # a typical inner margin, which makes different models comparable


@dataclass(frozen=True)
class Model:
    choice: Choice
    preparation: Preparation
    classifier: Classifier
    classes: Ints  # those it was trained on, by the classifier's numbering

    def after(self, selection: Selection | None) -> "Model":
        """This model, fitted to selected features, as one that takes them all."""
        return replace(self, choice=replace(self.choice, selection=selection))

    def predict(self, values: Floats) -> Answers:
        """Classify samples that have every feature of the training samples, selected or not."""
        if self.choice.selection:
            values = values.take(self.choice.selection.columns, axis=1)
        found = answers(*self.classifier.classify(self.preparation.apply(values)))
        return Answers(
            self.classes[found.predicted],
            self.classes[found.runner_up],
            found.margin / self.choice.margin_unit,
        )


def answers(predicted: Ints, scores: Floats) -> Answers:
    rows = np.arange(len(scores))
    others = scores.copy()
    others[rows, predicted] = -np.inf
    runner_up = others.argmax(axis=1)
    margin = scores[rows, predicted] - others[rows, runner_up]
    return Answers(predicted, runner_up, np.clip(margin, -1e6, 1e6))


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
