"""From a clone × probe matrix of intensities to fingerprints, each probe on its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from ..jobs import run_jobs
from .call_options import CallOptions
from .callers import Calls, fit
from .codes import N
from .densities import over_folds

_EDGE_ROUNDS, _EDGE_POINTS = 4, 200  # place a threshold within 10⁻⁶ of the gap between two spots


@dataclass
class ProbeCalls:
    """One probe's result. Arrays are over all clones; held-out ones are N and NaN but for controls.

    `problem` says why the controls support no call, if so. Calls are 0 up to `zero_below` and 1
    from `one_above`, within the intensities measured.
    """

    calls: np.ndarray
    probability: np.ndarray
    held_out: np.ndarray
    held_out_probability: np.ndarray
    negatives: int
    positives: int
    problem: str | None = None
    zero_below: float | None = None
    one_above: float | None = None
    parameters: dict[str, float] = field(default_factory=dict)


def call_probes(
    intensities: np.ndarray, truth: np.ndarray, options: CallOptions
) -> list[ProbeCalls]:
    """Call each column. Missing intensities are NaN; `truth` is N but for the controls."""
    jobs = [(z, known, options) for z, known in zip(intensities.T, truth.T, strict=True)]
    return run_jobs(call_probe, jobs, label="Calling probes")


def stacked(results: list[ProbeCalls], name: str) -> np.ndarray:
    """One of the results' arrays, as clones × probes."""
    return np.column_stack([getattr(result, name) for result in results])


@np.errstate(all="ignore")  # folds that cannot be fitted turn to NaN, and then to N
def call_probe(intensities: np.ndarray, truth: np.ndarray, options: CallOptions) -> ProbeCalls:
    """Call one probe, and call each of its controls again with that control left out."""
    intensities = np.maximum(intensities, 0)
    measured = ~np.isnan(intensities)
    controls = np.flatnonzero(measured & (truth != N))
    z, positive = intensities[controls], truth[controls] == 1
    calls, unknown = np.full(len(truth), N, np.int8), np.full(len(truth), np.nan)
    sizes = int((~positive).sum()), int(positive.sum())
    result = ProbeCalls(calls, unknown, calls.copy(), unknown.copy(), *sizes)

    problems = _problems(z, positive, options)
    sound = problems == ""
    result.problem = str(problems[-1]) or None
    if not sound.any():
        return result
    rule = fit(z, positive, options)

    def confident(calls: Calls) -> Calls:
        call, probability = calls
        sure = np.maximum(probability, 1 - probability) >= options.min_probability
        return np.where(sure, call, N), probability

    # Each fold judges the probe for itself: a verdict from all controls has seen the one left out.
    call, probability = confident(rule.held_out)
    result.held_out[controls] = np.where(sound[:-1], call, N)
    result.held_out_probability[controls] = np.where(sound[:-1], probability, np.nan)
    if sound[-1] and np.isnan(rule.call(z)[1]).any():
        result.problem = f"the {options.method} method cannot part its controls"
    if result.problem:
        return result

    result.calls[measured], result.probability[measured] = confident(
        rule.call(intensities[measured])
    )
    ordered = np.unique(intensities[measured])
    result.zero_below = _edge(lambda x: confident(rule.call(x))[0] == 0, ordered)
    result.one_above = _edge(lambda x: confident(rule.call(x))[0] == 1, ordered[::-1])
    result.parameters = {k: float(v) for k, v in rule.parameters.items() if np.isfinite(v)}
    return result


def _problems(z: np.ndarray, positive: np.ndarray, options: CallOptions) -> np.ndarray:
    """Say for each fold why its controls support no call, or ""."""
    n0, n1 = (over_folds(np.ones(len(z)), member) for member in (~positive, positive))
    # Mann and Whitney's U: the pairs in which the positive control is the brighter.
    wins = np.where(positive, _beaten(z, z[~positive]), positive.sum() - _beaten(z, z[positive]))
    u = wins[positive].sum() - np.append(wins, 0)
    score = (u - n0 * n1 / 2) / np.sqrt(n0 * n1 * (n0 + n1 + 1) / 12)
    # The rank test's critical value, in standard deviations.
    needed = -np.inf if options.max_p >= 1 else -NormalDist().inv_cdf(max(options.max_p, 1e-300))
    least = max(options.min_controls, 2 if options.method in ("normal", "gamma") else 1)
    blank = over_folds(z, np.ones_like(positive)) == 0
    return np.select(
        [n0 + n1 == 0, n1 < least, n0 < least, blank | ((score < needed) & (u < n0 * n1))],
        [
            "no controls",
            "too few positive controls",
            "too few negative controls",
            "positive controls are not clearly brighter than negative ones",
        ],
        "",
    )


def _beaten(z: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Count the others that each value exceeds; a tie counts as half."""
    ordered = np.sort(others)
    return (ordered.searchsorted(z, "left") + ordered.searchsorted(z, "right")) / 2


def _edge(holds: Callable[[np.ndarray], np.ndarray], points: np.ndarray) -> float | None:
    """Follow the points while a test holds, and close in on where it stops. None if never true."""
    for _ in range(_EDGE_ROUNDS):
        held = holds(points)
        if not held[0]:
            return None
        if held.all():
            return float(points[-1])
        stop = held.argmin()
        points = np.linspace(points[stop - 1], points[stop], _EDGE_POINTS)
    return float(points[0])
