"""A fitted pipeline (selection, preparation and classifier), and its answers."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .array_types import Floats, Ints
from .forest import Forest
from .knn import Neighbours
from .lda import Discriminant
from .machine import Machine
from .preparation import Preparation
from .recipe import Selection, Setting

Classifier = Discriminant | Forest | Machine | Neighbours


class Answers(NamedTuple):
    predicted: Ints
    runner_up: Ints
    margin: Floats  # the predicted class's score less the runner-up's

    def among(self, classes: Ints, margin_unit: float = 1.0) -> "Answers":
        """The answers of a classifier that numbered just these classes."""
        return Answers(classes[self.predicted], classes[self.runner_up], self.margin / margin_unit)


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
        return found.among(self.classes, self.choice.margin_unit)


def answers(predicted: Ints, scores: Floats) -> Answers:
    rows = np.arange(len(scores))
    others = scores.copy()
    others[rows, predicted] = -np.inf
    runner_up = others.argmax(axis=1)
    margin = scores[rows, predicted] - others[rows, runner_up]
    return Answers(predicted, runner_up, np.clip(margin, -1e6, 1e6))
