"""Whether a sample departs from the library's centre in the direction of one of its classes.

A new class can lie as near to the library as its groups lie to each other, so that no distance
shows it. It still lacks the pattern that marks a known class, and the angle to that class is wide.
Angles are in degrees, in a space where the variation within classes is damped, as it is by LDA.
"""

from dataclasses import dataclass

import numpy as np

from .array_types import Floats, Ints
from .folds import stratified
from .linear import coordinates, squared_norms
from .samples import average

SHRINKAGE = 0.4  # of the covariance within classes, as in LDA
MOST_RESIDUALS = 2000  # that the covariance is estimated from
FOLDS = 10
KEPT = 0.97  # the share of held-out samples that the limits admit
FEW_GROUPS = 3  # few groups understate the widest angles: over their number, this widens them
NARROWEST_LIMIT = 60.0  # so that well parted classes lose no samples to this test


@dataclass(frozen=True)
class Directions:
    """The damped dot product of two centred samples is a·b − (Da)·(Db), where D is `damping`."""

    classes: Ints  # those in the library
    centre: Floats  # of the class means, so that a large class does not draw it near
    means: Floats  # class × feature, less the centre
    damping: Floats

    def compare(self, values: Floats, measured: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """Each sample's squared distance from each class, and its angle to it.

        `measured` is the share of each sample's features that were not imputed. The imputed ones
        point to no class, and must not widen the angle.
        """
        centred = values - self.centre
        damped, damped_means = centred @ self.damping.T, self.means @ self.damping.T
        dots = centred @ self.means.T - damped @ damped_means.T
        own = (squared_norms(centred) - squared_norms(damped))[:, None]
        theirs = squared_norms(self.means) - squared_norms(damped_means)
        lengths = np.sqrt(np.maximum(own * theirs * np.reshape(measured, (-1, 1)), 1e-300))
        return own + theirs - 2 * dots, np.degrees(np.arccos(np.clip(dots / lengths, -1, 1)))


def fit_directions(values: Floats, classes: Ints, *, features: int | None = None) -> Directions:
    """`features` is their original number, when `values` are coordinates in a smaller basis."""
    present, classes = np.unique(classes, return_inverse=True)
    means, step = average(values, classes), -(-len(values) // MOST_RESIDUALS)
    residuals = values[::step] - means[classes[::step]]
    rank = min(len(residuals), features or values.shape[1])
    if len(residuals) > residuals.shape[1]:  # fewer rows with the same covariance
        residuals = coordinates(residuals.T @ residuals).T
    gram = residuals @ residuals.T
    ridge = SHRINKAGE / (1 - SHRINKAGE) * gram.trace() / rank or 1.0
    whitener = np.linalg.inv(np.linalg.cholesky(gram + ridge * np.eye(len(gram))))
    centre = means.mean(axis=0)
    return Directions(present, centre, means - centre, whitener @ residuals)


def angle_limits(
    values: Floats, classes: Ints, groups: Ints, measured: Floats, rng: np.random.Generator
) -> Floats:
    """For each class (0, 1, …), the widest angle at which a sample may be taken for it.

    Limits are in proportion to the usual angle of each class's held-out samples. Two classes have
    none: they lie on one axis, and a sample between them is ambiguous, not new.
    """
    if classes.max() < 2:
        return np.full(2, 180.0)
    nearest, angles = _held_out(values, classes, stratified(classes, groups, FOLDS, rng), measured)
    rows = np.arange(len(classes))
    usual = _usual_angles(angles[rows, classes], classes)
    typical, wide = np.quantile(angles[rows, nearest] / usual[nearest], [0.5, KEPT])
    allowance = wide + (wide - typical) * FEW_GROUPS / len(np.unique(groups))
    return np.clip(allowance * usual, NARROWEST_LIMIT, 180)


def _held_out(values: Floats, classes: Ints, folds: Ints, measured: Floats) -> tuple[Ints, Floats]:
    """Each sample's nearest class and its angle to every class, by a fit to the other folds."""
    features = values.shape[1]
    if features > len(values):
        values = coordinates(values @ values.T)
    nearest, angles = np.empty_like(classes), np.full((len(classes), classes.max() + 1), 90.0)
    for fold in range(folds.max() + 1):
        held = folds == fold
        fitted = fit_directions(values[~held], classes[~held], features=features)
        apart, angles[np.ix_(held, fitted.classes)] = fitted.compare(values[held], measured[held])
        nearest[held] = fitted.classes[apart.argmin(axis=1)]
    return nearest, angles


def _usual_angles(angles: Floats, classes: Ints) -> Floats:
    """Each class's median. Few samples can make one narrow by chance, so those meet the library's
    median halfway. A wide one stands: a class at the centre, such as a wild type, has no direction.
    """
    own = np.array([np.median(angles[classes == each]) for each in range(classes.max() + 1)])
    return np.maximum(own, (own + np.median(angles)) / 2).clip(1e-6)
