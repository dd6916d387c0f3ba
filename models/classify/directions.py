"""Whether a sample departs from the library's centre in the direction of one of its classes.

A new class can lie as near to the library as its groups lie to each other, so that no distance
shows it. It still lacks the pattern that marks a known class, and the angle to that class is wide.
Noise widens an angle too, but on average leaves the strength of the pattern as it is. Both are
measured in a space where the variation within classes is damped, as it is by LDA.
"""

from dataclasses import dataclass
from typing import NamedTuple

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
SHOWN = 0.75  # of the usual strength in its class, at which a sample shows the pattern
LEAST_STRENGTH = 0.25  # a fainter pattern vouches for no sample
_TINY = 1e-200


class Comparison(NamedTuple):
    """Sample × class."""

    squares: Floats  # of the distances to the class's mean
    angles: Floats  # in degrees
    strengths: Floats  # the place along the class's direction: 0 at the centre, 1 at its mean


@dataclass(frozen=True)
class Directions:
    """The damped dot product of two centred samples is a·b − (Da)·(Db), where D is `damping`."""

    classes: Ints  # those in the library
    centre: Floats  # of the class means, so that a large class does not draw it near
    means: Floats  # class × feature, less the centre
    damping: Floats

    def compare(self, values: Floats, measured: Floats | float = 1.0) -> Comparison:
        """Each sample beside each class.

        `measured` is the share of each sample's features that were not imputed. The imputed ones
        point to no class, and must neither widen the angle nor weaken the pattern.
        """
        centred = values - self.centre
        damped, damped_means = centred @ self.damping.T, self.means @ self.damping.T
        dots = centred @ self.means.T - damped @ damped_means.T
        own = (squared_norms(centred) - squared_norms(damped))[:, None]
        theirs = squared_norms(self.means) - squared_norms(damped_means)
        visible = theirs * np.reshape(measured, (-1, 1))
        cosines = dots / np.sqrt(np.maximum(own * visible, _TINY))
        angles = np.degrees(np.arccos(cosines.clip(-1, 1)))
        return Comparison(own + theirs - 2 * dots, angles, dots / np.maximum(visible, _TINY))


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


def class_limits(
    values: Floats, classes: Ints, groups: Ints, measured: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """For each class (0, 1, …), its widest ordinary angle, and the strength that shows its pattern.

    Both are in proportion to what is usual for the class's held-out samples.
    """
    held = _held_out(values, classes, stratified(classes, groups, FOLDS, rng), measured)
    usual = np.minimum(*_medians(held.strengths, classes))
    strengths = np.maximum(SHOWN * usual, LEAST_STRENGTH)
    return _angle_limits(held, classes, len(np.unique(groups))), strengths


def _angle_limits(held: Comparison, classes: Ints, group_count: int) -> Floats:
    """Two classes have none: they lie on one axis, and a sample between them is only ambiguous."""
    if classes.max() < 2:
        return np.full(2, 180.0)
    usual = np.maximum(*_medians(held.angles, classes)).clip(1e-6)
    relative = (held.angles / usual)[np.arange(len(classes)), held.squares.argmin(axis=1)]
    typical, wide = np.quantile(relative, [0.5, KEPT])
    allowance = wide + (wide - typical) * FEW_GROUPS / group_count
    return np.clip(allowance * usual, NARROWEST_LIMIT, 180)


def _held_out(values: Floats, classes: Ints, folds: Ints, measured: Floats) -> Comparison:
    """Each sample beside every class, by a fit to the other folds."""
    features, shape = values.shape[1], (len(classes), classes.max() + 1)
    if features > len(values):
        values = coordinates(values @ values.T)
    found = Comparison(np.full(shape, np.inf), np.full(shape, 90.0), np.zeros(shape))
    for fold in range(folds.max() + 1):
        held = folds == fold
        fitted = fit_directions(values[~held], classes[~held], features=features)
        for whole, part in zip(found, fitted.compare(values[held], measured[held]), strict=True):
            whole[np.ix_(held, fitted.classes)] = part
    return found


def _medians(measures: Floats, classes: Ints) -> tuple[Floats, Floats]:
    """Each class's median among its own samples, and that moved halfway to the library's median.

    Limits take the more lenient. Few samples can make a class look tight by chance, while a loose
    one may truly be so: a class at the centre, such as a wild type, has no direction.
    """
    own = measures[np.arange(len(classes)), classes]
    medians = np.array([np.median(own[classes == each]) for each in range(classes.max() + 1)])
    return medians, (medians + np.median(own)) / 2
