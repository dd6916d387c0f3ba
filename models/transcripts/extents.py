"""From the states of probes to the transcripts' spans of the axis."""

import numpy as np

from ...transforms.tracks import spans
from ...transforms.tracks.layout import BIN
from ...transforms.tracks.prepare import Prepared
from . import ramps, units, weak
from .ends import Cells
from .survey import Survey

LEAST_READS = 5  # deep, for a transcript that no gene vouches for
LEAST_FOLD = 4  # over the background of coverage, likewise
MIRRORED_SHARE = 0.5


def stretches(survey: Survey, expressed: np.ndarray) -> np.ndarray:
    """Return the expressed stretches as they are, as the paper does."""
    return probes_to_axis(survey, spans.runs(expressed, survey.profile.chains))


def transcripts(prepared: Prepared, survey: Survey, expressed: np.ndarray) -> np.ndarray:
    """Return the second stage's transcripts, less the gene-free ones that are not credible."""
    profile, bases = survey.profile, prepared.signals.bases
    forward = (prepared.genes["strand"] == "+").to_numpy() | prepared.layout.stranded
    faint = weak.faint_genes(profile, expressed, _runs_of_close_genes(prepared.gene_spans))
    margin = round(units.CLOSE / survey.spacing)  # its ends do not show, and need some room
    expressed = expressed | spans.cover(faint + np.array([-margin, margin]), len(expressed))
    floor = 0.0
    if bases is None:
        cells = Cells(
            profile.signal, expressed, profile.chains, profile.genes, forward, survey.spacing
        )
        with_genes, others = (probes_to_axis(survey, each) for each in units.find(cells))
    else:
        by_base = np.repeat(expressed, spans.lengths(prepared.signals.probes))
        chains, genes = prepared.layout.spans, prepared.gene_spans
        with_genes, others = units.find(
            Cells(bases, by_base, chains, genes, forward, per_probe=BIN)
        )
        floor = max(np.log2(1 + LEAST_READS) - profile.background, np.log2(LEAST_FOLD))
        others = others[spans.means(profile.height, np.searchsorted(profile.axis, others)) >= floor]
    width = prepared.signals.resolution
    shoulder = (spans.lengths(others) < 2 * width) & np.isin(others, with_genes).any(axis=1)
    leaked = _leaked(prepared, survey, expressed, others, floor)
    found = np.vstack(
        [with_genes, others[~(shoulder | leaked | _in_silent_gene(prepared, others))]]
    )
    if bases is None:
        found = ramps.between_probes(found, profile.axis, profile.signal, profile.chains, width)
    else:
        found = ramps.within_bins(found, bases, prepared.layout.spans, width)
    return found[np.lexsort(found.T[::-1])]


def probes_to_axis(survey: Survey, found: np.ndarray) -> np.ndarray:
    """Put each end halfway to the next probe, or on the last probe of a chain."""
    axis, chains = survey.profile.axis, survey.profile.chains
    starts = (axis + np.roll(axis, 1)) // 2 + 1
    ends = np.roll(starts, -1)
    starts[chains[:, 0]], ends[chains[:, 1] - 1] = axis[chains[:, 0]], axis[chains[:, 1] - 1] + 1
    return np.column_stack([starts[found[:, 0]], ends[found[:, 1] - 1]])


def _runs_of_close_genes(genes: np.ndarray) -> np.ndarray:
    """Number the genes, so that those with no room for a promoter between them share a number."""
    gaps = genes[1:, 0] - np.maximum.accumulate(genes[:-1, 1])
    return np.append(0, np.cumsum(gaps >= units.CLOSE))


def _in_silent_gene(prepared: Prepared, found: np.ndarray) -> np.ndarray:
    """Mark the spans that lie mostly in genes, or hold half of one, though no gene is expressed."""
    index, gene, shared = spans.overlaps(found, prepared.gene_spans)
    inside = 2 * np.bincount(index, shared, len(found)) >= spans.lengths(found)
    inside[index[2 * shared >= spans.lengths(prepared.gene_spans)[gene]]] = True
    return inside


def _leaked(
    prepared: Prepared, survey: Survey, expressed: np.ndarray, found: np.ndarray, floor: float
) -> np.ndarray:
    """Mark what is far fainter than the other strand, where that is known to leak.

    Leakage varies along a genome. It is known from the library's rate, or from a gene that is
    mirrored along most of its length.
    """
    axis = survey.profile.axis
    probes = np.searchsorted(axis, found)
    faint = survey.leakage.unexplained(probes) <= floor
    if survey.leakage.rate:
        return faint
    facing = np.searchsorted(axis, prepared.layout.opposite(prepared.genes))
    mirrored = facing[spans.means(expressed, facing) >= MIRRORED_SHARE]
    return faint & np.isin(np.arange(len(found)), spans.overlaps(probes, mirrored)[0])
