"""Whether a sample is unlike the library: far from all its samples, or like none of its classes."""

from typing import NamedTuple

import numpy as np

from .array_types import Floats, Ints
from .directions import class_limits, fit_directions
from .folds import places
from .linear import squared_norms
from .preparation import has_gaps, prepare
from .samples import ATTRIBUTE, Samples, average

MOST_ROWS = 1000  # library samples that the limits are set from
FEWEST_OF_A_CLASS = 4
ALLOWANCE = 1.1  # on the distance that 99% of the library is within
STRAY = 1.5  # times the usual distance of its class, past which a library sample may be a poor one
NOISY = 1.5  # times the distance limit, for a sample that shows the pattern of its class
_ROWS_AT_ONCE = 256


class Limits(NamedTuple):
    """What `novelty` holds a sample to."""

    distance: float  # from the nearest library sample
    angles: Floats  # to each class, if that is the nearest
    strengths: Floats  # from which a sample shows the pattern of each class


class _Points(NamedTuple):
    """Samples in the space where novelty is judged."""

    values: Floats  # imputed
    measured: Floats | None  # 0 where a value is imputed, else 1; None if no value is

    def rows(self, rows: Ints | slice) -> "_Points":
        return _Points(self.values[rows], None if self.measured is None else self.measured[rows])

    def mask(self) -> Floats:
        return np.ones_like(self.values) if self.measured is None else self.measured

    def measured_share(self) -> Floats:
        return np.ones(len(self.values)) if self.measured is None else self.measured.mean(axis=1)


class _Space:
    """Hellinger's space for abundances, and intensities as they are, whatever the model uses.

    A model's own scaling can hide just the features in which a stranger differs. Numeric
    attributes, which are the last columns, are left out.
    """

    def __init__(self, library: Samples) -> None:
        self._features = slice(np.count_nonzero(library.markers != ATTRIBUTE))
        transform = "hellinger" if library.abundances else "none"
        self._preparation, prepared = prepare(library, transform)
        self.library = self._points(prepared, library.values)

    def place(self, values: Floats) -> _Points:
        return self._points(self._preparation.apply(values), values)

    def _points(self, prepared: Floats, values: Floats) -> _Points:
        values = values[:, self._features]
        measured = np.isfinite(values).astype(np.float64) if has_gaps(values) else None
        return _Points(prepared[:, self._features], measured)


def novelty_limits(library: Samples, seed: int) -> Limits:
    """Limits that few library samples would exceed, if their own group were not in the library."""
    known, rng = _Space(library).library, np.random.default_rng(seed)
    each = max(MOST_ROWS // (library.classes.max() + 1), FEWEST_OF_A_CLASS)
    rows = np.flatnonzero(places(library.classes, rng.permutation(len(library))) < each)
    some = known if len(rows) == len(library) else known.rows(rows)
    classes, groups = library.classes[rows], library.groups[rows]

    squares = _squared_distances(some, known)
    squares[groups[:, None] == library.groups] = np.inf
    usual = _usual_distance(np.sqrt(squares.min(axis=1).clip(0)), classes)
    rounding = 1e-6 * np.sqrt(squared_norms(some.values).max())
    by_class = class_limits(some.values, classes, groups, some.measured_share(), rng)
    return Limits(ALLOWANCE * float(max(usual, rounding, 1e-12)), *by_class)


def novelty(
    library: Samples, limits: Limits, values: Floats, unbinned: Floats, pools: Ints
) -> tuple[Ints, Floats]:
    """Each pool's nearest library sample, and its novelty: above 1, it is unlike the library.

    That is the larger of its distance and its angle, each over its limit. A pool that shows the
    pattern of its nearest class is merely noisy, and passes up to NOISY times the distance limit.

    `unbinned` is the share of each sample's markers that no library column holds. A pool's angle
    is the mean of its samples' angles: that of their average is narrower than any that set a limit.
    """
    space = _Space(library)
    new, directions = space.place(values), fit_directions(space.library.values, library.classes)
    by_class = directions.compare(new.values, new.measured_share())
    apart, angles, strengths = (average(each, pools) for each in by_class)
    own = np.arange(len(apart)), apart.argmin(axis=1)
    turned = (angles / limits.angles)[own]
    faint = (limits.strengths / strengths.clip(1e-12))[own]

    means = average(values, pools)
    nearest, squares = _nearest(new if means is values else space.place(means), space.library)
    far = np.sqrt(squares + average(unbinned, pools).sum(axis=1)) / limits.distance
    return nearest, np.minimum(np.maximum(far, turned), np.maximum(far / NOISY, faint))


def _usual_distance(gaps: Floats, classes: Ints) -> float:
    """The gap that 99% of samples are within. Those that are far out, both for the library and for
    their class, do not count: one poor array would admit strangers.
    """
    low, high = np.quantile(gaps, [0.25, 0.75])
    medians = np.array([np.median(gaps[classes == own]) for own in range(classes.max() + 1)])
    is_stray = (gaps > high + 3 * (high - low)) & (gaps > STRAY * medians[classes])
    return float(np.quantile(gaps[~is_stray], 0.99))


def _nearest(new: _Points, known: _Points) -> tuple[Ints, Floats]:
    """Each new sample's nearest known one, and the squared distance to it."""
    nearest, least = np.empty(len(new.values), np.int64), np.empty(len(new.values))
    for start in range(0, len(nearest), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        squares = _squared_distances(new.rows(rows), known)
        nearest[rows] = squares.argmin(axis=1)
        least[rows] = squares[np.arange(len(squares)), nearest[rows]]
    return nearest, least.clip(0)


def _squared_distances(new: _Points, known: _Points) -> Floats:
    """Over the features that both samples have, scaled up to all the features.

    Imputed values would make an ordinary array with masked probes look foreign.
    """
    if new.measured is None and known.measured is None:
        squares = new.values @ known.values.T
        squares *= -2
        squares += squared_norms(known.values)
        squares += squared_norms(new.values)[:, None]
        return squares
    has, holds = new.mask(), known.mask()
    ours, theirs, shared = new.values * has, known.values * holds, has @ holds.T
    squares = ours**2 @ holds.T + has @ (theirs**2).T - 2 * ours @ theirs.T
    squares *= ours.shape[1] / np.maximum(shared, 1)
    return np.where(shared > 0, squares, squares.max())
