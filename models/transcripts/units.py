"""The second stage: cuts expressed stretches into transcripts where the signal says so."""

from itertools import pairwise

import numpy as np

from ...transforms.tracks import spans
from .cells import Cells
from .ends import CLEAR, USUAL_UTR, extend
from .states import SHORTEST_SEGMENT
from .steps import FALL, NOWHERE, RISE

TERMINATOR = 3.0  # the strength of a fall that parts genes whatever their levels
STRONG = 4.5  # the strength that a step needs between close genes, or away from genes
CLOSE = 40  # bases; genes closer than this leave no room for a promoter or a terminator
LASTING_FALL = 1.0  # log2; a terminator that lets more than half through does not end an operon
DEEP_DIP = 3.0  # log2; fragmented RNA thins out towards its ends instead of stepping


def find(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Return the spans of the transcripts with genes, and of those in what is left."""
    with_genes = extend(cells, _groups(cells))
    return with_genes, _without_genes(cells, with_genes)


def _groups(cells: Cells) -> np.ndarray:
    """Return the span of each run of expressed genes that nothing parts."""
    gene, chain, _ = spans.overlaps(cells.genes[cells.active], cells.chains)
    order = np.argsort(chain, kind="stable")
    gene, chain = cells.active[gene[order]], chain[order]
    genes = cells.genes[gene].clip(*cells.chains[chain].T[..., None])
    kept = cells.expressed(genes) > 0
    genes, chain, forward = genes[kept], chain[kept], cells.forward[gene[kept]]
    left = np.column_stack([genes[:, 0], np.maximum.accumulate(genes[:, 1])])
    gaps = _gaps(left[:-1], genes[1:])
    silent = spans.lengths(gaps) - cells.expressed(gaps) >= SHORTEST_SEGMENT * cells.per_probe
    pairs = np.flatnonzero((np.diff(chain) == 0) & ~np.diff(forward) & ~silent)
    leads = np.ones(len(genes), bool)
    leads[pairs + 1] = _parted(cells, left[pairs], genes[pairs + 1], forward[pairs])
    firsts = np.flatnonzero(leads)
    return np.column_stack([genes[firsts, 0], np.maximum.reduceat(genes[:, 1], firsts)])


def _parted(cells: Cells, left: np.ndarray, right: np.ndarray, forward: np.ndarray) -> np.ndarray:
    """Mark the pairs of genes with a promoter, a terminator or a dip between them."""
    gaps = _gaps(left, right)
    close = spans.lengths(gaps) < cells.count(CLOSE)
    before, after = spans.means(cells.signal, left), spans.means(cells.signal, right)
    lasting = np.where(forward, before - after, after - before) > LASTING_FALL
    least = np.where(close, STRONG, CLEAR)
    least_fall = np.where(lasting, least, np.where(close, np.inf, TERMINATOR))
    around = gaps + np.array([-1, 1]) * cells.per_probe
    leaders = _leaders(cells, left, right, forward)
    chains = cells.chains_of(left)
    promoters = cells.steps.peaks(np.where(forward, RISE, FALL), leaders, chains, least)
    terminators = cells.steps.peaks(np.where(forward, FALL, RISE), around, chains, least_fall)

    parted = np.zeros(len(gaps), bool)
    parted[promoters.row] = parted[terminators.row] = True
    for pair in np.flatnonzero(~parted & ~close):
        lowest = _lowest(cells.signal[slice(*gaps[pair])], 2 * cells.per_probe)
        parted[pair] = lowest < min(before[pair], after[pair]) - DEEP_DIP
    nested = (right[:, 0] < left[:, 1] - cells.count(USUAL_UTR)) | (right[:, 1] <= left[:, 1])
    return parted & ~nested


def _gaps(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.column_stack([left[:, 1], np.maximum(left[:, 1], right[:, 0])])


def _leaders(cells: Cells, left: np.ndarray, right: np.ndarray, forward: np.ndarray) -> np.ndarray:
    """Return where the later gene of each pair may start: at most halfway into the earlier one."""
    end, start, reach = left[:, 1], right[:, 0], cells.count(USUAL_UTR)
    first = np.minimum(end, np.maximum(start - reach, left.sum(axis=1) // 2))
    last = np.maximum(start, np.minimum(end + reach, right.sum(axis=1) // 2))
    return np.where(forward, [first, start + cells.per_probe], [end - cells.per_probe, last]).T


def _lowest(signal: np.ndarray, width: int) -> float:
    """Return the lowest mean of `width` cells in a row, if there are so many."""
    if len(signal) < width:
        return np.inf
    return np.convolve(signal, np.ones(width), "valid").min() / width


def _without_genes(cells: Cells, taken: np.ndarray) -> np.ndarray:
    """Return the transcripts in what is expressed and not `taken`."""
    shortest = SHORTEST_SEGMENT * cells.per_probe
    pieces = _difference(cells.stretches, taken)
    pieces = pieces[spans.lengths(pieces) >= shortest]
    chains, near = cells.chains_of(pieces), np.array([-shortest, shortest])
    rise = cells.steps.peaks(RISE, pieces[:, :1] + near, chains, CLEAR).best()
    fall = cells.steps.peaks(FALL, pieces[:, 1:] + near, chains, CLEAR).best()
    stepped = np.column_stack([rise, fall])
    touches = np.isin(pieces, taken) & (pieces != chains)
    pieces = np.where(touches | (stepped == NOWHERE), pieces, stepped)
    strong = cells.steps.peaks(RISE, pieces, chains, STRONG)
    order = np.lexsort((-strong.strength, strong.row))
    rises = np.split(strong.cell[order], np.searchsorted(strong.row, np.arange(1, len(pieces))))
    found = []
    for piece, (follows, precedes) in enumerate(touches):
        parts = list(pairwise(_cuts(pieces[piece], rises[piece], shortest + cells.per_probe)))
        # What only trails from a transcript, or leads up to one, is none itself.
        trails = follows and (len(parts) > 1 or precedes or fall[piece] == NOWHERE)
        leads = precedes and rise[piece] == NOWHERE
        found += [part for part in parts[int(trails or leads) :] if part[1] - part[0] >= shortest]
    return np.array(found, np.int64).reshape(-1, 2)


def _difference(stretches: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Return the parts of `stretches` that lie in no span of `taken`."""
    edges = np.union1d(stretches, taken)
    ours, theirs = np.searchsorted(edges, stretches), np.searchsorted(edges, taken)
    return edges[spans.runs(spans.cover(ours, len(edges)) & ~spans.cover(theirs, len(edges)), ours)]


def _cuts(piece: np.ndarray, rises: np.ndarray, apart: int) -> list[int]:
    """Return a piece's ends, and each of its `rises` that is `apart` from them and earlier ones."""
    cuts = piece.tolist()
    for cell in rises.tolist():
        if min(abs(cell - cut) for cut in cuts) >= apart:
            cuts.append(cell)
    return sorted(cuts)
