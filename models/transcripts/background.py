"""Tells RNA from a background that rises and falls, as with genomic DNA or base composition."""

import numpy as np

from ...transforms.tracks import spans
from ...transforms.tracks.prepare import Prepared
from ...warehouse.messages import UserError
from .levels import spread
from .regions import Regions
from .states import Profile
from .survey import Survey

SURE = 2.0  # log2; no background is taken to rise this far
STRONGEST = 0.99  # the quantile of the genes that must stand out
CLEAR_SDS, LEAST_CLEAR = 6, 1.0  # by how many SDs of the gaps, and by how much in log2
LEAST_T = 3.0  # Welch's, of the genes against the gaps
WINDOW = 300  # bases
QUANTILES = (0.16, 0.5, 0.84)  # a normal distribution's mean, and an SD to each side
REACH_SDS = 4
ALIKE = 0.5  # log2; strands that differ by less, and by under half their height, are both up


def require_rna(
    profile: Profile, regions: Regions, expressed: np.ndarray, *, coverage: bool, paper: bool
) -> None:
    """Refuse noise: a signal in which no gene stands out, or whose silence decodes as expressed.

    On arrays it is enough that the genes together are brighter than the gaps. Not so in coverage,
    where genomic DNA with a GC bias does that.
    """
    height = spans.means(profile.height, regions.spans)
    gaps, genes = height[regions.label == 0], height[regions.label == 1]
    clear = np.quantile(genes, STRONGEST) >= np.clip(CLEAR_SDS * gaps.std(), LEAST_CLEAR, SURE)
    error = np.sqrt(genes.var(ddof=1) / len(genes) + gaps.var(ddof=1) / len(gaps))
    brighter = not coverage and genes.mean() - gaps.mean() > LEAST_T * error
    is_rna, all_on = clear or brighter, spans.means(expressed, regions.kept_spans(0)).mean() > 0.5
    if is_rna and all_on and paper:
        raise UserError(
            "The paper's recipe has too little silence to learn from here, and calls the gaps "
            "between genes expressed too. Leave out --paper."
        )
    if all_on or not is_rna:
        raise UserError(
            "The signal does not tell the genes from the gaps between them, so no model can be "
            "learnt. Check that the tracks are of RNA, and that the annotation is of their genome."
        )


def lifted(prepared: Prepared, survey: Survey, found: np.ndarray, reach: float) -> np.ndarray:
    """Mark the spans of the axis that the background reaches, and where the other strand is up too.

    DNA and base composition lift both strands alike, so each is the other's control.
    """
    height, axis = survey.profile.height, survey.profile.axis
    own, facing = (
        spans.means(height, np.searchsorted(axis, each))
        for each in (found, prepared.layout.facing(found))
    )
    return (own < reach) & (own - facing < np.minimum(own / 2, ALIKE))


def measure_reach(prepared: Prepared, survey: Survey) -> float:
    """Return the height that silent windows reach, by their spread beyond that of the noise."""
    profile, probes = survey.profile, max(round(WINDOW / survey.spacing), 1)
    silent = spans.runs(profile.intergenic & profile.usable, profile.chains)
    if not len(silent):
        return 0.0
    height = profile.height
    # Neighbouring bins share reads. What neighbouring probes share is the background's.
    noise = spread(np.diff(height)) if prepared.signals.bases is None else profile.noise
    low, middle, high = np.quantile(spans.means(height, spans.chop(silent, probes)), QUANTILES)
    excess = ((high - low) / 2) ** 2 - noise**2 / probes
    return min(middle + REACH_SDS * np.sqrt(max(excess, 0)), SURE)
