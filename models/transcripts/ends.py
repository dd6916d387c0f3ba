"""Places the ends of transcripts with genes, at the data's full resolution."""

import numpy as np

from ...transforms.tracks import spans
from .cells import Cells
from .steps import FALL, NOWHERE, RISE

CLEAR = 1.5  # the strength of a step that counts as an end
SLIGHT, LEAST_DIP = 1.0, 0.3  # a strength, and log2: a step that places an end beside a neighbour
FAINT = 0.5  # the strength of a step that places an end which silence proves to exist
USUAL_UTR = 100  # bases; a step further from the gene counts for less
INSIDE = 30  # bases that an end may always lie within its gene, since annotations can be wrong
INSIDE_WEIGHT = 0.5
SLACK = 3  # probes by which the first stage may miss an end


def extend(cells: Cells, groups: np.ndarray) -> np.ndarray:
    """Extend groups of genes to their ends. One with no end of its own runs up to its neighbour."""
    firsts, lasts = groups.T
    chains = cells.chains_of(groups)
    before = np.maximum(np.append(-1, lasts)[:-1], chains[:, 0] - 1)
    after = np.minimum(np.append(firsts, len(cells.signal) + 1)[1:], chains[:, 1] + 1)
    starts = _ends(cells, RISE, groups, room=firsts - before)
    stops = _ends(cells, FALL, groups, room=after - lasts)
    previous, following = np.roll(stops, 1), np.roll(starts, -1)
    back_to = np.where(previous >= chains[:, 0], np.minimum(firsts, previous), firsts)
    on_to = np.where(following <= chains[:, 1], np.maximum(lasts, following), lasts)
    for direction, ends, border, edge in (
        (RISE, starts, back_to, firsts),
        (FALL, stops, on_to, lasts),
    ):
        loose = ends == NOWHERE
        ends[loose] = _past_dip(cells, direction, border[loose], edge[loose], chains[loose])
    return np.column_stack([starts, stops])


def _past_dip(
    cells: Cells, direction: int, border: np.ndarray, edge: np.ndarray, chains: np.ndarray
) -> np.ndarray:
    """Move each `border` with a neighbour towards the gene's `edge`, to a slight step after a dip.

    Such a step proves no transcript, but it is the likeliest end of one that is known to exist.
    """
    ranges = np.sort(np.column_stack([border, edge]))
    peaks = cells.steps.peaks(direction, ranges, chains, SLIGHT)
    outer = border[peaks.row]
    dip, inner = (
        spans.means(cells.signal, np.sort(np.column_stack([peaks.cell, to.clip(0)])))
        for to in (outer, 2 * peaks.cell - outer)
    )
    best = peaks.only(inner - dip >= LEAST_DIP).best()
    return np.where(best == NOWHERE, border, best)


def _ends(cells: Cells, direction: int, groups: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Return each group's first cell (for a RISE), or the one after its last (for a FALL).

    `room` is the distance to the next expressed gene. The best step near the genes wins, or else
    the edge of the expressed stretch, but not within the genes. NOWHERE means that neither comes
    before that gene.
    """
    outward, edge = (-1, groups[:, 0]) if direction == RISE else (1, groups[:, 1])
    utr, slack = cells.count(USUAL_UTR), SLACK * cells.per_probe
    expressed = (_stretch_edges(cells.stretches, direction, edge) - edge) * outward
    meets_silence = expressed < room
    furthest = np.minimum(expressed + slack, room).clip(utr)
    deepest = np.minimum((slack - expressed).clip(cells.count(INSIDE)), spans.lengths(groups) // 4)
    ranges = np.sort(edge[:, None] + outward * np.column_stack([furthest, -deepest]))
    ranges[:, 1] += 1
    least = np.where(meets_silence, FAINT, CLEAR)
    peaks = cells.steps.peaks(direction, ranges, cells.chains_of(groups), least)
    distance = (peaks.cell - edge[peaks.row]) * outward
    prior = np.where(
        distance < -cells.per_probe, INSIDE_WEIGHT, (utr + 1) / (distance.clip(utr) + 1)
    )
    best = peaks.best(prior)
    return np.where((best == NOWHERE) & meets_silence, edge + outward * expressed.clip(0), best)


def _stretch_edges(stretches: np.ndarray, direction: int, edge: np.ndarray) -> np.ndarray:
    """Return the outer end of the expressed stretch at each `edge`, or of the next one inwards."""
    starts, stops = stretches.T
    if direction == RISE:
        return starts[np.searchsorted(stops, edge, side="right")]
    return stops[np.searchsorted(starts, edge) - 1]
