"""The second stage: cuts expressed stretches into transcripts where the signal says so."""

from itertools import pairwise

import numpy as np

from ...transforms.tracks import spans
from .ends import CLEAR, USUAL_UTR, Cells, Chain
from .states import SHORTEST_SEGMENT
from .steps import FALL, RISE, calibrate

BASE_WIDTHS, PROBE_WIDTHS = (4, 16, 64), (3, 9, 27)
TERMINATOR = 3.0  # the strength of a fall that parts genes whatever their levels
STRONG = 4.5  # the strength that a step needs between close genes, or away from genes
CLOSE = 40  # bases; genes closer than this leave no room for a promoter or a terminator
LASTING_FALL = 1.0  # log2; a terminator that lets more than half through does not end an operon
DEEP_DIP = 3.0  # log2; fragmented RNA thins out towards its ends instead of stepping

Span = tuple[int, int]


def find(cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Return the spans of the transcripts with genes, and of those in what is left."""
    active = np.flatnonzero(spans.means(cells.expressed, cells.genes) >= 0.5)
    widths = BASE_WIDTHS if cells.per_probe > 1 else PROBE_WIDTHS
    steps = calibrate(cells.signal, cells.genes[active], widths)
    stretches = spans.runs(cells.expressed, cells.chains)
    with_genes, others = [], []
    for span in cells.chains:
        within = stretches[slice(*np.searchsorted(stretches[:, 0], span))]
        chain = Chain(cells, steps, span, within)
        genes = cells.genes[active].clip(*span)
        here = np.unique(spans.overlaps(genes, within)[0])
        found = _with_ends(chain, _groups(chain, genes[here], cells.forward[active[here]]))
        with_genes += found
        others += _without_genes(chain, _array(found))
    return _array(with_genes), _array(others)


def _groups(chain: Chain, genes: np.ndarray, forward: np.ndarray) -> list[Span]:
    """Return the span of each run of genes that nothing parts."""
    groups: list[Span] = []
    for i, (first, last) in enumerate(genes.tolist()):
        joins = i and forward[i] == forward[i - 1]
        if joins and not _parted(
            chain, (genes[i - 1, 0], groups[-1][1]), (first, last), forward=forward[i]
        ):
            groups[-1] = groups[-1][0], max(groups[-1][1], last)
        else:
            groups.append((first, last))
    return groups


def _parted(chain: Chain, left: Span, right: Span, *, forward: bool) -> bool:
    """Say whether silence, a dip, a rise or a fall lies between two expressed genes."""
    cells, end, start = chain.cells, left[1], right[0]
    reach, probe = cells.count(USUAL_UTR), cells.per_probe
    if start < end - reach or right[1] <= end:  # one gene lies in the other
        return False
    if (~cells.expressed[end:start]).sum() >= SHORTEST_SEGMENT * probe:
        return True
    close = start - end < cells.count(CLOSE)
    before, after = (cells.signal[slice(*gene)].mean() for gene in (left, right))
    if not close and _lowest(cells.signal[end:start], 2 * probe) < min(before, after) - DEEP_DIP:
        return True
    least = STRONG if close else CLEAR
    if forward:
        leader = RISE, min(end, max(start - reach, sum(left) // 2)), start + probe
    else:
        leader = FALL, end - probe, max(start, min(end + reach, sum(right) // 2))
    if chain.strongest(*leader, least=least) is not None:
        return True
    if (before - after if forward else after - before) <= LASTING_FALL:
        least = np.inf if close else TERMINATOR
    trailer = FALL if forward else RISE, end - probe, max(start, end) + probe
    return chain.strongest(*trailer, least=least) is not None


def _lowest(signal: np.ndarray, width: int) -> float:
    """Return the lowest mean of `width` cells in a row, if there are so many."""
    if len(signal) < width:
        return np.inf
    return np.convolve(signal, np.ones(width), "valid").min() / width


def _with_ends(chain: Chain, groups: list[Span]) -> list[Span]:
    """Extend groups of genes to their ends. One with no end of its own runs up to its neighbour."""
    starts, stops = [], []
    limits = [(0, chain.span[0] - 1), *groups, (chain.span[1] + 1, 0)]
    for (_, before), (first, last), (after, _) in zip(limits, groups, limits[2:], strict=False):
        starts.append(chain.end(RISE, first, room=first - before, length=last - first))
        stops.append(chain.end(FALL, last, room=after - last, length=last - first))
    return [
        (
            min(first, previous or first) if start is None else start,
            max(last, following or last) if stop is None else stop,
        )
        for (first, last), start, stop, previous, following in zip(
            groups, starts, stops, [None, *stops], [*starts[1:], None], strict=False
        )
    ]


def _without_genes(chain: Chain, taken: np.ndarray) -> list[Span]:
    """Return the transcripts in what is expressed and not `taken`."""
    origin, size = chain.span[0], chain.span[1] - chain.span[0]
    free = spans.cover(chain.stretches - origin, size) & ~spans.cover(taken - origin, size)
    pieces = spans.runs(free) + origin
    shortest = SHORTEST_SEGMENT * chain.cells.per_probe
    pieces = pieces[spans.lengths(pieces) >= shortest]
    found = []
    for (first, last), (follows, precedes) in zip(pieces, np.isin(pieces, taken), strict=True):
        rise = chain.strongest(RISE, first - shortest, first + shortest, least=CLEAR)
        fall = chain.strongest(FALL, last - shortest, last + shortest, least=CLEAR)
        first = first if follows or rise is None else rise
        last = last if precedes or fall is None else fall
        parts = list(pairwise(_cuts(chain, first, last)))
        # What only trails from a transcript, or leads up to one, is none itself.
        trails = follows and (len(parts) > 1 or precedes or fall is None)
        leads = precedes and rise is None
        found += [part for part in parts[int(trails or leads) :] if part[1] - part[0] >= shortest]
    return found


def _cuts(chain: Chain, first: int, last: int) -> list[int]:
    """Return the ends of a gene-free piece, and between them its strong rises."""
    apart = (SHORTEST_SEGMENT + 1) * chain.cells.per_probe
    strength = chain.strength(RISE, first, last)
    strong = np.flatnonzero(strength >= STRONG)
    cuts = [first, last]
    for cell in first + strong[np.argsort(-strength[strong])]:
        if min(abs(cell - cut) for cut in cuts) >= apart:
            cuts.append(cell)
    return sorted(cuts)


def _array(found: list[Span]) -> np.ndarray:
    return np.array(found, np.int64).reshape(-1, 2)
