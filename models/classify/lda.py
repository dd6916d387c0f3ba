"""Linear discriminant analysis, with the within-class covariance shrunk towards a sphere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .array_types import Floats, Ints
from .linear import coordinates


@dataclass(frozen=True)
class Discriminant:
    weights: Floats  # feature × class
    intercepts: Floats

    def classify(self, values: Floats) -> tuple[Ints, Floats]:
        scores = values @ self.weights + self.intercepts
        return scores.argmax(axis=1), scores


def fit_lda(
    values: Floats, classes: Ints, shrinkages: Sequence[float], *, features: int | None = None
) -> list[Discriminant]:
    """Fit with the covariance (1 − s)·S + s·v·I for each shrinkage s, above 0 and at most 1.

    v is the mean variance of S over the directions that the samples can span. `features` is
    their original number, when `values` are coordinates in a smaller basis.
    """
    size, width = values.shape
    members = (classes == np.arange(classes.max() + 1)[:, None]).astype(np.float64)
    counts = members.sum(axis=1)
    centre = values.mean(axis=0)
    means = members @ values / np.maximum(counts, 1)[:, None]
    residuals = means[classes]
    np.subtract(values, residuals, out=residuals)
    residuals /= np.sqrt(size)
    means -= centre
    # Of the two Gram matrices of the residuals, the smaller is the one to invert (Woodbury).
    gram = residuals.T @ residuals if width <= size else residuals @ residuals.T
    targets = means.T if width <= size else residuals @ means.T
    scatter = max(gram.trace(), 1e-6 * float((means[counts > 0] ** 2).sum())) or 1.0
    sphere = scatter / min(size, features or width)
    priors = np.log(np.where(counts > 0, counts / size, 1.0))
    fits = []
    for shrinkage in shrinkages:
        ridge = shrinkage * sphere
        weights = np.linalg.solve((1 - shrinkage) * gram + ridge * np.eye(len(gram)), targets)
        if width > size:
            weights = (means.T - residuals.T @ ((1 - shrinkage) * weights)) / ridge
        intercepts = priors - np.einsum("cf,fc->c", centre + means / 2, weights)
        fits.append(Discriminant(weights, np.where(counts > 0, intercepts, -np.inf)))
    return fits


def cross_validate(
    values: Floats, gram: Floats, classes: Ints, folds: Ints, shrinkages: Sequence[float]
) -> Floats:
    """Scores of each fold by a fit to the others: shrinkage × sample × class."""
    features = values.shape[1]
    if features > len(values):  # the same geometry, in as many dimensions as samples
        values = coordinates(gram)
    scores = np.full((len(shrinkages), len(classes), classes.max() + 1), -np.inf)
    for fold in range(folds.max() + 1):
        held = folds == fold
        fits = fit_lda(values[~held], classes[~held], shrinkages, features=features)
        for each, fit in zip(scores, fits, strict=True):
            each[held, : len(fit.intercepts)] = fit.classify(values[held])[1]
    return scores
