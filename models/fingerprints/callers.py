"""The six ways to call one probe. Each fits every leave-one-out fold beside the full rule."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from .call_options import CallOptions, Method
from .codes import N
from .densities import box_cox, fit_gamma, fit_normal, over_folds, rising_range

Calls = tuple[np.ndarray, np.ndarray]  # 0, 1 or N, and the probability of 1


@dataclass(frozen=True)
class Rule:
    """A fitted method: `call` uses all controls, and `held_out` is each control's call without it.

    Where no rule could be fitted, probabilities are NaN.
    """

    call: Callable[[np.ndarray], Calls]
    held_out: Calls
    parameters: dict[str, float]


def fit(z: np.ndarray, positive: np.ndarray, options: CallOptions) -> Rule:
    """Fit a method to controls of both classes, whose intensities are not negative or all zero."""
    n0, n1 = (over_folds(np.ones(len(z)), member) for member in (~positive, positive))
    # Equal priors multiply the odds at the controls' frequencies by this.
    reweight = n0 / n1 if options.priors == "equal" else np.ones_like(n0)
    # Saturated positives beside blank negatives leave no spread to fit a density to.
    is_flat = not (np.ptp(z[positive]) or np.ptp(z[~positive]))
    if options.method == "threshold" or (is_flat and options.method not in ("tree", "exponential")):
        return _threshold(z, positive)
    if options.method == "tree":
        return _tree(z, positive, reweight, options)
    return _bayesian(z, positive, np.log(n1 / n0 * reweight), options)


def _decide(probability: np.ndarray) -> Calls:
    return (probability > 0.5).astype(np.int8), probability


def _bayesian(z: np.ndarray, positive: np.ndarray, prior: np.ndarray, options: CallOptions) -> Rule:
    # The shift and the unit are blind to labels, and are shared by the folds.
    shift = _shift(z, positive, options.method)
    unit = float(np.exp(np.log(z[z > 0] + shift).mean()))

    def prepare(intensities: np.ndarray) -> np.ndarray:
        return np.maximum((intensities + shift) / unit, 1e-12)

    if options.method == "normal":
        power, *classes = fit_normal(prepare(z), positive, pooled=options.box_cox == "pooled")
    else:
        power, classes = None, fit_gamma(prepare(z), positive, method=options.method)
    ends = rising_range(*classes) if options.monotone else None

    def call(intensities: np.ndarray, folds: slice = slice(-1, None)) -> Calls:
        x = prepare(intensities)
        x = x if power is None else box_cox(x, power[folds])
        x = x if ends is None else np.clip(x, ends[0][folds], ends[1][folds])
        log0, log1 = (_within(density, folds).log_density(x) for density in classes)
        return _decide(1 / (1 + np.exp(log0 - log1 - prior[folds])))

    parameters = {"prior": 1 / (1 + np.exp(-prior[-1])), "shift": shift, "unit": unit}
    if power is not None:
        parameters["lambda"] = power[-1]
    if ends is not None:
        parameters |= {"rises_from": ends[0][-1], "rises_to": ends[1][-1]}
    for name, density in zip(("negative", "positive"), classes, strict=True):
        parameters |= {f"{name}_{key}": values[-1] for key, values in vars(density).items()}
    return Rule(call, call(z, slice(-1)), parameters)


def _shift(z: np.ndarray, positive: np.ndarray, method: Method) -> float:
    """What to add where zeros cannot be fitted: the lower quartile of the controls above zero."""
    fits = z.all() or (method == "exponential" and z[positive].any() and z[~positive].any())
    return 0.0 if fits else float(np.quantile(z[z > 0], 0.25))


def _within(density: Any, folds: slice) -> Any:
    return replace(density, **{f.name: getattr(density, f.name)[folds] for f in fields(density)})


def _threshold(z: np.ndarray, positive: np.ndarray) -> Rule:
    """The probability is Laplace's, from the controls that the rule calls alike."""
    highest = over_folds(z, ~positive, np.maximum, -np.inf)
    lowest = over_folds(z, positive, np.minimum, np.inf)
    apart = highest < lowest
    # Intensities up to `zero` are 0, and from `one` up are 1.
    zero = np.where(apart, highest, np.nextafter(lowest, -np.inf))
    one = np.where(apart, lowest, np.nextafter(highest, np.inf))

    def zone(intensities: np.ndarray, folds: slice) -> np.ndarray:
        return np.select([intensities <= zero[folds], intensities >= one[folds]], [0, 1], N)

    def counts(member: np.ndarray) -> np.ndarray:
        """Each fold's members that are called 0, 1 and N."""
        ordered = np.sort(z[member])
        zeros, rest = ordered.searchsorted(zero, "right"), ordered.searchsorted(one, "left")
        table = np.stack([zeros, len(ordered) - rest, rest - zeros])
        table[zone(z, slice(-1)), np.arange(len(z))] -= member
        return table

    ones = counts(positive)
    shares = (ones + 1) / (ones + counts(~positive) + 2)

    def call(intensities: np.ndarray, folds: slice = slice(-1, None)) -> Calls:
        calls = zone(intensities, folds)
        return calls.astype(np.int8), shares[calls, np.arange(len(zero))[folds]]

    parameters = {"highest_negative": highest[-1], "lowest_positive": lowest[-1]}
    return Rule(call, call(z, slice(-1)), parameters)


def _tree(z: np.ndarray, positive: np.ndarray, reweight: np.ndarray, options: CallOptions) -> Rule:
    from .deviance_tree import grow  # the only method that needs numba

    order = np.argsort(z)

    def leaves(fold: int) -> tuple[np.ndarray, np.ndarray]:
        kept = order[order != fold]
        cuts, shares = grow(
            z[kept], positive[kept], options.min_leaf, options.min_gain, options.monotone
        )
        shares = shares * reweight[fold] / (shares * reweight[fold] + 1 - shares)
        return cuts, shares if shares.min() <= 0.5 < shares.max() else shares * np.nan

    folds = map(leaves, range(len(z)))
    held_out = [shares[cuts.searchsorted(x)] for x, (cuts, shares) in zip(z, folds, strict=True)]
    cuts, shares = leaves(len(z))
    parameters = {f"cut_{i}": cut for i, cut in enumerate(cuts, 1)}
    parameters |= {f"leaf_{i}": share for i, share in enumerate(shares, 1)}
    return Rule(
        lambda intensities: _decide(shares[cuts.searchsorted(intensities)]),
        _decide(np.array(held_out)),
        parameters,
    )
