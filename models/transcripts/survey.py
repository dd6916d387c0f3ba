"""Makes the profile that the first stage reads: smoothed, and with what must not be learnt from."""

from dataclasses import dataclass, replace

import numpy as np

from ...transforms.tracks import spans
from ...transforms.tracks.intergenic import intergenic
from ...transforms.tracks.layout import Layout
from ...transforms.tracks.prepare import Prepared
from ...transforms.tracks.svr import smooth
from ...warehouse.messages import UserError
from ..jobs import run_jobs
from .leakage import Leakage, measure
from .states import SEQUENCE_PROBES, Profile

BANDWIDTH_SPACINGS = 4
LEAST_GAPS = 10  # that stand for silence in unstranded data
SILENT_GAPS = 0.25  # the share of them that is surely silent in unstranded data
SILENT_RANGE = 1.5  # log2 over those, within which a gap differs by noise alone
DRIFT_SDS = 3
QUIETEST = 0.25  # the quantile of a replicon's silent probes that leakage and stray RNA spare
LEAST_LIFT = 1.0  # log2; a replicon's background that is less raised counts as the genome's
ONE_SD_BELOW = 0.16  # as a quantile of the normal distribution
BREAK_SPACINGS = 100  # a gap of this many usual spacings ends a chain
DEAD_PROBES = 1000  # so many equal values in a row are a deletion or a mask, not a measurement


@dataclass(frozen=True)
class Survey:
    """The profile of the probes that are `present`, which are rows of the prepared signals.

    `leaky` marks the probes whose signal the `leakage` explains.
    """

    profile: Profile
    present: np.ndarray
    spacing: float
    bandwidth: float
    leakage: Leakage
    leaky: np.ndarray


def survey(prepared: Prepared, *, bandwidth: float | None, leakage: bool = True) -> Survey:
    """Smooth the pooled signal, by default over four probe spacings, and find its leakage."""
    present = np.flatnonzero(np.isfinite(prepared.signals.pooled))
    signal, axis = prepared.signals.pooled[present], prepared.signals.axis[present]
    if len(signal) < 2 or not np.ptp(signal):
        raise UserError("The RNA tracks are flat or empty, so there is no transcript to find.")
    spacing = float(np.median(np.diff(axis)))
    breaks = np.flatnonzero(np.diff(axis) > BREAK_SPACINGS * spacing) + 1
    edges = np.append(np.searchsorted(axis, prepared.layout.spans), breaks)
    chains = spans.runs(np.ones(len(axis), bool), edges)
    bandwidth = bandwidth or BANDWIDTH_SPACINGS * spacing
    jobs = [(axis[first:last], signal[first:last], bandwidth) for first, last in chains]
    smoothed = np.concatenate(run_jobs(smooth, jobs, label="Smoothing"))

    genes = np.searchsorted(axis, prepared.gene_spans)
    far = intergenic(axis, prepared.gene_spans)
    alive = _alive(signal)
    profile = Profile(axis, signal, smoothed, chains, genes, far, alive)
    if not prepared.layout.stranded:
        profile = replace(profile, intergenic=_dimmest(signal, far & alive))
        profile = replace(profile, floor=_drift(profile))
    leak = measure(profile, prepared.layout, spacing)
    leak = leak if leakage else replace(leak, rate=0.0)
    if leak.rate:
        profile = replace(profile, leaked=leak.excess())
    if (lift := _copies(profile, prepared.layout)) is not None:
        profile = replace(profile, leaked=np.log2(np.exp2(profile.leaked) + np.exp2(lift) - 1))
    return Survey(profile, present, spacing, bandwidth, leak, leak.probes())


def _copies(profile: Profile, layout: Layout) -> np.ndarray | None:
    """Return by how much each probe's replicon has a higher background, if any has.

    A plasmid in many copies brings as much more DNA to a library. It takes both strands to show
    that: without them, a contig may have no silence at all.
    """
    silent = profile.intergenic & profile.usable
    if not layout.has_both_strands or len(layout.spans) == 2 or not silent.any():
        return None
    replicons = np.searchsorted(profile.axis, layout.spans.reshape(-1, 4)[:, ::3])
    gaps = (profile.smoothed[first:last][silent[first:last]] for first, last in replicons)
    lows = [
        np.quantile(each, QUIETEST) if len(each) >= SEQUENCE_PROBES else np.nan for each in gaps
    ]
    lift = np.array(lows) - np.quantile(profile.smoothed[silent], QUIETEST)
    raised = lift >= LEAST_LIFT
    return np.where(raised, lift, 0).repeat(spans.lengths(replicons)) if raised.any() else None


def _alive(signal: np.ndarray) -> np.ndarray:
    flat = spans.runs(np.diff(signal, prepend=np.nan) == 0)
    return ~spans.cover(flat[spans.lengths(flat) >= DEAD_PROBES], len(signal))


def _dimmest(signal: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Keep the dimmest gaps: without strands, many are filled by their neighbours' UTRs.

    If most gaps are near them in level, those all stay: the dimmest are then only the low tail of
    the background's noise, and silent genes would stand out from them.
    """
    gaps = spans.chop(spans.runs(far), SEQUENCE_PROBES)
    if len(gaps) < 2 * LEAST_GAPS:
        return far
    level = spans.means(signal, gaps)
    share = max(SILENT_GAPS, LEAST_GAPS / len(gaps))
    middle, top = np.quantile(level, [share / 2, share])
    if np.median(level) <= middle + SILENT_RANGE:
        top = middle + SILENT_RANGE
    return spans.cover(gaps[level <= top], len(far))


def _drift(profile: Profile) -> float:
    """Return the height that the background reaches, by the spread of the dimmer silent gaps.

    Without strands, silence is too scarce for the model to learn that from examples.
    """
    gaps = spans.chop(spans.runs(profile.intergenic), SEQUENCE_PROBES)
    if len(gaps) < LEAST_GAPS:
        return profile.floor
    low, middle = np.quantile(spans.means(profile.height, gaps), [ONE_SD_BELOW, 0.5])
    return float(middle + DRIFT_SDS * (middle - low))
