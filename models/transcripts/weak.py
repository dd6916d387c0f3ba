"""Finds the genes whose coverage is too faint for any bin to show, from all their bins together."""

import numpy as np

from ...transforms.tracks import spans
from .survey import Survey

DECOYS = 200  # windows of silence that each gene is compared with
LOCAL_FDR = 0.1  # the chance that the faintest accepted gene is silent
LEAST_GAIN = 2  # genes; a smaller excess is chance
LEAST_FOLD = 3  # over the reads of silence, which base composition alone can double in a gene
LEAST_READS = 0.3  # deep, however clean the silence
MOST_LEAKED = 0.1  # log2, at a bin that stands for silence
TIE = 1e-6  # log2; windows of empty bins differ by rounding alone


def faint_genes(survey: Survey, expressed: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Return the genes, as spans of bins, that are not `expressed` but stand out from silence.

    Only silent bins count, in a gene as in the silence, so a neighbour's overhang lifts neither.
    `runs` numbers the runs of close genes. Genes in a run with an expressed one are judged apart
    from the others, since more of them are expressed.
    """
    profile = survey.profile
    silent = profile.usable & ~expressed & ~survey.leaky
    share = spans.means(silent, profile.genes)
    doubtful = share > 0.5
    genes = profile.genes[doubtful]
    between = silent & ~spans.cover(profile.genes, len(silent)) & (profile.leaked < MOST_LEAKED)
    silence = profile.signal[between]
    if not len(silence):
        return genes[:0]
    levels = spans.means(np.where(silent, profile.signal - profile.leaked, np.nan), genes)
    sizes = np.ceil(spans.lengths(genes) * share[doubtful]).astype(np.int64)
    chances = _chances(levels, sizes.clip(max=len(silence) // 2 + 1), silence)
    in_company = np.isin(runs[doubtful], runs[spans.means(expressed, profile.genes) >= 0.5])
    accepted = _reads(levels) >= max(LEAST_FOLD * _reads(silence.mean()), LEAST_READS)
    for kind in (in_company, ~in_company):
        accepted[kind] &= _accepted(chances[kind])
    return genes[accepted]


def _reads(level: np.ndarray) -> np.ndarray:
    return np.exp2(level) - 1


def _chances(levels: np.ndarray, sizes: np.ndarray, silence: np.ndarray) -> np.ndarray:
    """Return how often a window of `silence` of each size is as high as each of `levels`."""
    running = np.append(0, silence.cumsum())
    firsts = np.outer(len(silence) - sizes, np.linspace(0, 1, DECOYS)).astype(np.int64)
    decoys = (running[firsts + sizes[:, None]] - running[firsts]) / sizes[:, None]
    return (1 + (decoys >= levels[:, None] - TIE).sum(axis=1)) / (1 + DECOYS)


def _accepted(chances: np.ndarray) -> np.ndarray:
    """Mark the p-values under the cutoff at which the false discovery rate is LOCAL_FDR locally.

    Those of silent genes are uniform, so half of them lie above a half (Storey 2002).
    """
    silent = min(len(chances), 2 * (np.count_nonzero(chances > 0.5) + 1))
    ordered = np.sort(chances)
    gain = np.arange(1, len(chances) + 1) - silent * ordered / LOCAL_FDR
    if gain.max(initial=0) < LEAST_GAIN:
        return np.zeros(len(chances), bool)
    return chances <= ordered[gain.argmax()]
