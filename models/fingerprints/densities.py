"""The paper's predictive densities, fitted to one probe's controls for every fold at once.

With n controls, fold i < n leaves out control i, and fold n keeps them all. Each parameter is an
array over the folds. A fold that cannot be fitted has NaN parameters.
"""

import math
from dataclasses import dataclass

import numpy as np

_lgamma = np.vectorize(lambda x: math.lgamma(x) if x > 0 else math.nan, otypes=[float])

# A variance or a gamma spread below this, for values near 1, is rounding: the controls are equal.
NO_SPREAD = 1e-13
POWERS = np.arange(-2000, 2001) / 1000  # of Box and Cox
COARSE = 50  # one power in this many is tried first, and then those around the best


def over_folds(
    values: np.ndarray, member: np.ndarray, combine: np.ufunc = np.add, empty: float = 0.0
) -> np.ndarray:
    """Combine the members' values (controls on the first axis) within each fold."""
    kept = np.where(member, values.T, empty).T
    edge = np.full((1, *values.shape[1:]), empty)
    before = combine.accumulate(np.concatenate([edge, kept]))
    after = combine.accumulate(np.concatenate([edge, edge, kept[:0:-1]]))[::-1]
    return combine(before, after)


@dataclass(frozen=True)
class StudentT:
    """The predictive density of a normal class: `n` controls with this mean and sample SD."""

    n: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @property
    def _width(self) -> np.ndarray:
        """Degrees of freedom times the squared scale."""
        return (self.n - 1) * self.sd**2 * (1 + 1 / self.n)

    def log_density(self, z: np.ndarray) -> np.ndarray:
        constant = _lgamma(self.n / 2) - _lgamma((self.n - 1) / 2) - np.log(np.pi * self._width) / 2
        return constant - self.n / 2 * np.log1p((z - self.mean) ** 2 / self._width)

    def slope(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The log density's derivative: numerator and (positive) denominator, as polynomials."""
        return (
            [-self.n, self.n * self.mean],
            [np.ones_like(self.n), -2 * self.mean, self.mean**2 + self._width],
        )


@dataclass(frozen=True)
class BetaPrime:
    """The predictive density of a gamma class of known shape: `n` controls with this mean.

    Shape 1 gives the exponential class.
    """

    n: np.ndarray
    mean: np.ndarray
    shape: np.ndarray

    def log_density(self, z: np.ndarray) -> np.ndarray:
        a, b, total = self.shape, self.n * self.shape, self.n * self.mean
        constant = _lgamma(a + b) - _lgamma(a) - _lgamma(b) - np.log(total)
        return constant + (a - 1) * np.log(z / total) - (a + b) * np.log1p(z / total)

    def slope(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """As for `StudentT`, times z, which keeps the sign of a difference of slopes."""
        total = self.n * self.mean
        return (
            [-1 - self.n * self.shape, (self.shape - 1) * total],
            [np.ones_like(self.n), total],
        )


def box_cox(z: np.ndarray, power: np.ndarray) -> np.ndarray:
    return np.where(power == 0, np.log(z), np.expm1(power * np.log(z)) / np.where(power, power, 1))


def fit_normal(
    z: np.ndarray, positive: np.ndarray, *, pooled: bool
) -> tuple[np.ndarray, StudentT, StudentT]:
    """Return each fold's Box-Cox power, one of `POWERS`, and the two classes after it.

    The power is the most likely with a mean for each class, or with one mean if `pooled`.
    """
    groups = [np.ones_like(positive)] if pooled else [~positive, positive]
    logs = over_folds(np.log(z), np.ones_like(positive))[:, None]
    n = over_folds(np.ones(len(z)), np.ones_like(positive))[:, None]

    def likeliest(powers: np.ndarray) -> np.ndarray:
        transformed = box_cox(z[:, None], powers)
        squares = sum(_moments(transformed, group)[2] for group in groups)
        likelihood = powers * logs - n / 2 * np.log(squares)
        return powers[np.nan_to_num(likelihood, nan=-np.inf).argmax(axis=1)]

    coarse = np.searchsorted(POWERS, np.unique(likeliest(POWERS[::COARSE])))
    nearby = POWERS.take(coarse[:, None] + np.arange(-COARSE, COARSE + 1), mode="clip")
    best = likeliest(np.unique(nearby))
    powers, column = np.unique(best, return_inverse=True)
    transformed, fold = box_cox(z[:, None], powers), np.arange(len(best))
    counts, means, variances = [], [], []
    for member in (~positive, positive):
        size, mean, squares = _moments(transformed, member)
        counts.append(size[:, 0])
        means.append(mean[fold, column])
        variances.append(squares[fold, column] / (size[:, 0] - 1))
    classes = map(StudentT, counts, means, np.sqrt(_borrow(*variances)))
    return best, next(classes), next(classes)


def _moments(values: np.ndarray, member: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each fold's count, means and sums of squared deviations, for each column."""
    centre = np.median(values[member], axis=0)
    n = over_folds(np.ones((len(values), 1)), member)
    total = over_folds(values - centre, member)
    squares = over_folds((values - centre) ** 2, member)
    deviations = squares - total**2 / n
    return n, centre + total / n, np.where(deviations > NO_SPREAD * squares, deviations, 0)


def _borrow(negative: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Give a class whose controls are all equal the other's spread, or NaN if that has none."""
    spreads = np.stack([negative, positive])
    spreads = np.where(spreads > 0, spreads, spreads[::-1])
    return np.where(spreads > 0, spreads, np.nan)


def fit_gamma(z: np.ndarray, positive: np.ndarray, *, method: str) -> tuple[BetaPrime, BetaPrime]:
    """Fit the two classes for the method `exponential`, `gamma` or `gamma-shared`."""
    members = (~positive, positive)
    n = np.stack([over_folds(np.ones(len(z)), member) for member in members])
    mean = np.stack([over_folds(z, member) for member in members]) / n
    shape = np.ones_like(n)
    if method != "exponential":
        spread = np.log(mean) - np.stack([over_folds(np.log(z), m) for m in members]) / n
        spread[spread < NO_SPREAD] = 0
        if method == "gamma-shared":
            spread[:] = (n * spread).sum(axis=0) / n.sum(axis=0)
        shape = _gamma_shape(_borrow(*spread))
    return BetaPrime(n[0], mean[0], shape[0]), BetaPrime(n[1], mean[1], shape[1])


def _gamma_shape(spread: np.ndarray) -> np.ndarray:
    """Solve log a − ψ(a) = spread, the likelihood equation, by Minka's Newton steps on 1/a."""
    from scipy.special import digamma, polygamma

    shape = start = (3 - spread + np.sqrt((spread - 3) ** 2 + 24 * spread)) / (12 * spread)
    for _ in range(5):
        error = np.log(shape) - digamma(shape) - spread
        shape = 1 / (1 / shape + error / (shape - shape**2 * polygamma(1, shape)))
    return np.where(start > 1e4, start, shape)  # there the start is exact, and the steps are noise


def rising_range(
    negative: StudentT | BetaPrime, positive: StudentT | BetaPrime
) -> tuple[np.ndarray, np.ndarray]:
    """Return the range over which the odds rise, or NaN. Beyond it unequal spreads turn them back.

    Of several such ranges, it is the one that gains most between the two means.
    """
    (top0, bottom0), (top1, bottom1) = negative.slope(), positive.slope()
    slope = _multiply(top1, bottom0) - _multiply(top0, bottom1)
    turns = _real_roots(slope)
    edges = np.vstack([np.full_like(turns[0], -np.inf), turns, np.full_like(turns[0], np.inf)])
    within = np.clip(edges, negative.mean, positive.mean)
    gains = np.diff(positive.log_density(within) - negative.log_density(within), axis=0)
    best, fold = np.nan_to_num(gains).argmax(axis=0), np.arange(gains.shape[1])
    start, end = np.where(gains[best, fold] > 0, edges[[best, best + 1], fold], np.nan)
    return start, end


def _multiply(p: list[np.ndarray], q: list[np.ndarray]) -> np.ndarray:
    product = np.zeros((len(p) + len(q) - 1, len(p[0])))
    for i, coefficient in enumerate(p):
        product[i : i + len(q)] += coefficient * np.array(q)
    return product


def _real_roots(polynomials: np.ndarray) -> np.ndarray:
    """Sort each column's real roots; infinity stands for the others. Highest power first."""
    degree, folds = polynomials.shape[0] - 1, polynomials.shape[1]
    # A vanishing first coefficient, as with classes of equal size, sends one root far away.
    least = 1e-14 * np.abs(polynomials).max(axis=0)
    first = np.where(np.abs(polynomials[0]) > least, polynomials[0], least)
    companion = np.tile(np.eye(degree, k=-1), (folds, 1, 1))
    companion[:, 0] = np.nan_to_num(-polynomials[1:] / first, posinf=0, neginf=0).T
    roots = np.linalg.eigvals(companion).T
    return np.sort(np.where(roots.imag == 0, roots.real, np.inf), axis=0)
