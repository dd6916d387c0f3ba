"""From the states of probes to the transcripts' spans of the axis."""

import numpy as np

from ...transforms.tracks import spans
from ...transforms.tracks.layout import BIN
from ...transforms.tracks.prepare import Prepared
from . import background, ramps, units, weak
from .cells import Cells
from .survey import Survey

LEAST_READS = 5  # deep, for a transcript that no gene vouches for
LEAST_FOLD = 4  # over the background of coverage, likewise
MIRRORED_SHARE = 0.5


def stretches(survey: Survey, expressed: np.ndarray) -> np.ndarray:
    """Return the expressed stretches as they are, as the paper does."""
    return probes_to_axis(survey, spans.runs(expressed, survey.profile.chains))


def transcripts(prepared: Prepared, survey: Survey, expressed: np.ndarray) -> np.ndarray:
    """Return the second stage's transcripts, less the gene-free ones that are not credible."""
    profile, bases, width = survey.profile, prepared.signals.bases, prepared.signals.resolution
    if bases is not None:
        expressed = _with_faint_genes(prepared, survey, expressed)
    reach = background.measure_reach(prepared, survey)
    expressed = _without_lifted_genes(prepared, survey, expressed, reach)
    with_genes, others = _units(prepared, survey, spans.runs(expressed, profile.chains))
    shoulder = (spans.lengths(others) < 2 * width) & np.isin(others, with_genes).any(axis=1)
    faint = _too_faint(prepared, survey, expressed, others)
    faint |= background.lifted(prepared, survey, others, reach)
    found = np.vstack([with_genes, others[~(shoulder | faint | _in_silent_gene(prepared, others))]])
    if bases is None:
        found = ramps.between_probes(found, profile.axis, profile.signal, profile.chains, width)
    else:
        found = ramps.within_bins(found, bases, prepared.layout.spans, width)
    return np.unique(found, axis=0)  # two short neighbours may each have taken the other's end


def probes_to_axis(survey: Survey, found: np.ndarray) -> np.ndarray:
    """Put each end halfway to the next probe, or on the last probe of a chain."""
    axis, chains = survey.profile.axis, survey.profile.chains
    before, after = axis.take(found - 1, mode="clip"), axis.take(found, mode="clip")
    outermost = np.column_stack([after[:, 0], before[:, 1] + 1])
    return np.where(np.isin(found, chains), outermost, (before + after) // 2 + 1)


def _with_faint_genes(prepared: Prepared, survey: Survey, expressed: np.ndarray) -> np.ndarray:
    """Mark the faint genes as expressed too, with a margin for their ends, which do not show."""
    genes = prepared.gene_spans
    apart = genes[1:, 0] - np.maximum.accumulate(genes[:-1, 1]) >= units.CLOSE
    faint = weak.faint_genes(survey, expressed, np.append(0, apart.cumsum()))
    margin = round(units.CLOSE / survey.spacing)
    return expressed | spans.cover(faint + np.array([-margin, margin]), len(expressed))


def _without_lifted_genes(
    prepared: Prepared, survey: Survey, expressed: np.ndarray, reach: float
) -> np.ndarray:
    """Silence the genes that the background accounts for, but no gene that overlaps them."""
    lifted = background.lifted(prepared, survey, prepared.gene_spans, reach)
    theirs, rest = (spans.cover(survey.profile.genes[g], len(expressed)) for g in (lifted, ~lifted))
    return expressed & (rest | ~theirs)


def _units(prepared: Prepared, survey: Survey, found: np.ndarray) -> tuple[np.ndarray, ...]:
    """Cut the stretches of probes `found` into spans of the axis: with genes, and without."""
    profile, signals, layout = survey.profile, prepared.signals, prepared.layout
    forward = (prepared.genes["strand"] == "+").to_numpy() | layout.stranded
    if signals.bases is None:
        cells = Cells(profile.signal, found, profile.chains, profile.genes, forward, survey.spacing)
        return tuple(probes_to_axis(survey, each) for each in units.find(cells))
    found = np.column_stack([signals.probes[found[:, 0], 0], signals.probes[found[:, 1] - 1, 1]])
    return units.find(
        Cells(signals.bases, found, layout.spans, prepared.gene_spans, forward, per_probe=BIN)
    )


def _in_silent_gene(prepared: Prepared, found: np.ndarray) -> np.ndarray:
    """Mark the spans that lie mostly in genes, or hold half of one, though no gene is expressed."""
    index, gene, shared = spans.overlaps(found, prepared.gene_spans)
    inside = 2 * np.bincount(index, shared, len(found)) >= spans.lengths(found)
    inside[index[2 * shared >= spans.lengths(prepared.gene_spans)[gene]]] = True
    return inside


def _too_faint(
    prepared: Prepared, survey: Survey, expressed: np.ndarray, found: np.ndarray
) -> np.ndarray:
    """Mark the gene-free spans that a few stray reads, or leakage, could account for.

    Leakage varies along a genome. It is known from the library's rate, or from a gene that is
    mirrored along most of its length.
    """
    profile = survey.profile
    probes = np.searchsorted(profile.axis, found)
    floor, stray = 0.0, np.zeros(len(found), bool)
    if prepared.signals.bases is not None:
        floor = max(np.log2(1 + LEAST_READS) - profile.background, np.log2(LEAST_FOLD))
        stray = spans.means(profile.height, probes) < floor
    leaked = survey.leakage.unexplained(probes) <= floor
    if not survey.leakage.rate:
        facing = np.searchsorted(profile.axis, prepared.layout.facing(prepared.gene_spans))
        mirrored = facing[spans.means(expressed, facing) >= MIRRORED_SHARE]
        leaked &= np.isin(np.arange(len(found)), spans.overlaps(probes, mirrored)[0])
    return stray | leaked
