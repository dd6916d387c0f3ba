"""The second stage: cut expressed stretches into transcripts, and place their ends.

Everything here counts in cells (bases of coverage, or probes), from 5′ to 3′.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...transforms.tracks import spans
from .states import SHORTEST_SEGMENT
from .steps import FALL, RISE, Steps, calibrate

BASE_WIDTHS, PROBE_WIDTHS = (4, 16, 64), (3, 9, 27)
CLEAR = 1.5  # the strength of a step that parts two genes
CLOSE = 40  # bases; genes closer than this leave no room for a promoter or a terminator
UNLIKELY = 3  # how much stronger a step must be there, or away from genes
LASTING_FALL = 1.0  # log2; a terminator that lets more than half through does not end an operon
USUAL_UTR = 100  # bases; a step further from the gene counts for less
INSIDE = 30  # bases that an end may lie within its gene, since annotated ends can be wrong


@dataclass(frozen=True)
class Cells:
    """The signal at full resolution, with the first stage's answer for each cell.

    `chains` and `genes` are spans of cells, in order. `strands` tells the genes' strands apart
    where one chain holds both.
    """

    signal: np.ndarray
    expressed: np.ndarray
    chains: np.ndarray
    genes: np.ndarray
    strands: np.ndarray
    bases_per_cell: float
    cells_per_probe: int


def find(cells: Cells) -> np.ndarray:
    """Return the transcripts' spans: those with genes, then those in what is left."""
    active = spans.means(cells.expressed, cells.genes) >= 0.5
    genes, strands = cells.genes[active], cells.strands[active]
    steps = calibrate(
        cells.signal, genes, PROBE_WIDTHS if cells.bases_per_cell > 1 else BASE_WIDTHS
    )
    stretches = spans.runs(cells.expressed, cells.chains)
    middles = genes.mean(axis=1)
    found = []
    for chain in cells.chains:
        here = (chain[0] <= middles) & (middles < chain[1])
        within = stretches[slice(*np.searchsorted(stretches[:, 0], chain))]
        reader = _Chain(cells, steps, chain, within)
        units = reader.with_genes(genes[here].clip(*chain), strands[here])
        found += [*units, *reader.without_genes(units)]
    return np.array(found, np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class _Chain:
    """Reads the transcripts of one chain, given its expressed `stretches`."""

    cells: Cells
    steps: Steps
    chain: np.ndarray
    stretches: np.ndarray

    def with_genes(self, genes: np.ndarray, strands: np.ndarray) -> list[tuple[int, int]]:
        """Group expressed genes into transcripts."""
        groups: list[list[int]] = []
        for i, (first, last) in enumerate(genes.tolist()):
            if (
                not i
                or strands[i] != strands[i - 1]
                or self._parts(genes[i - 1, 0], groups[-1][1], first, last)
            ):
                groups.append([first, last])
            groups[-1][1] = max(groups[-1][1], last)
        limits = [self.chain[0], *(edge for group in groups for edge in group), self.chain[1]]
        ends = [
            self._end(RISE if i % 2 else FALL, *limits[i - 1 : i + 2])
            for i in range(1, len(limits) - 1)
        ]
        # With no step or silence of its own, a transcript runs up to its neighbour.
        placed = [None, *ends, None]
        for i, end in enumerate(ends, 1):
            if end is None:
                outer, reach = (i - 1, min) if i % 2 else (i + 1, max)
                placed[i] = reach(limits[i], placed[outer] or limits[i])
        return np.array(placed[1:-1], np.int64).reshape(-1, 2).tolist()

    def without_genes(self, taken: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Find transcripts in what is expressed and not `taken`."""
        start, stop = self.chain
        used = spans.cover(np.array(taken, np.int64).reshape(-1, 2) - start, stop - start)
        pieces = spans.runs(self.cells.expressed[start:stop] & ~used) + start
        edges = {edge for span in taken for edge in span}
        slack = self._probes(SHORTEST_SEGMENT)
        found = []
        for first, last in pieces[spans.lengths(pieces) >= slack].tolist():
            follows, precedes = first in edges, last in edges
            rise = None if follows else self._best(RISE, first - slack, first + slack)
            fall = None if precedes else self._best(FALL, last - slack, last + slack)
            parts = self._split(rise or first, fall or last)
            # What merely trails from another transcript is not one.
            if follows and (len(parts) > 1 or fall is None):
                parts = parts[1:]
            elif precedes and rise is None:
                parts = parts[1:]
            found += [part for part in parts if part[1] - part[0] >= slack]
        return found

    def _parts(self, previous: int, end: int, first: int, last: int) -> bool:
        """Say whether the gene first..last leaves the transcript whose genes stop at `end`."""
        reach, edge = self._bases(USUAL_UTR), self._probes(1)
        if first < end - reach or last <= end:
            return False
        if (~self.cells.expressed[end:first]).sum() >= self._probes(SHORTEST_SEGMENT):
            return True
        bar = CLEAR * (UNLIKELY if first - end < self._bases(CLOSE) else 1)
        upstream = min(end, max(first - reach, (previous + end) // 2))
        if self._strength(RISE, upstream, first + edge).max(initial=0) > bar:
            return True
        signal = self.cells.signal
        return (
            signal[previous:end].mean() - signal[first:last].mean() > LASTING_FALL
            and self._strength(FALL, end - edge, max(first, end) + edge).max(initial=0) > bar
        )

    def _end(self, direction: int, before: int, edge: int, after: int) -> int | None:
        """Place the end of a transcript whose outermost gene stops at `edge`.

        `before` and `after` are the edges of genes on either side. The best step near the gene
        wins, or else the edge of the expressed stretch. None means that neither parts them.
        """
        outward, neighbour, own = (-1, before, after) if direction == RISE else (1, after, before)
        if direction == RISE:
            index = min(
                np.searchsorted(self.stretches[:, 1], edge, "right"), len(self.stretches) - 1
            )
        else:
            index = max(np.searchsorted(self.stretches[:, 0], edge) - 1, 0)
        silence = int(self.stretches[index, direction])
        utr = self._bases(USUAL_UTR)
        expressed, room = (silence - edge) * outward, (neighbour - edge) * outward
        furthest = min(max(expressed + self._probes(3), utr), max(room, utr))
        deepest = min(max(self._bases(INSIDE), self._probes(3) - expressed), abs(own - edge) // 4)
        first, last = sorted((edge + outward * furthest, edge - outward * deepest))
        distance = (np.arange(first, last + 1) - edge) * outward
        prior = np.sqrt(utr / np.maximum(distance, utr))
        prior[distance < -self._probes(1)] = 0.5
        strength = self._strength(direction, first, last + 1)
        best = int(np.argmax(strength * prior))
        if strength[best] >= 1:
            return first + best
        if expressed >= room and neighbour not in self.chain:
            return None
        return edge + outward * max(expressed, -deepest)

    def _split(self, first: int, last: int) -> list[tuple[int, int]]:
        """Cut a gene-free piece at its strong rises, the strongest first."""
        slack = self._probes(SHORTEST_SEGMENT + 1)
        strength = self._strength(RISE, first + slack, last - slack)
        cuts = [first, last]
        strong = np.flatnonzero(strength > CLEAR * UNLIKELY)
        for cell in first + slack + strong[np.argsort(-strength[strong])]:
            if min(abs(cell - cut) for cut in cuts) >= slack:
                cuts.append(cell)
        return list(pairwise(sorted(cuts)))

    def _best(self, direction: int, first: int, last: int) -> int | None:
        strength = self._strength(direction, first, last)
        return first + int(strength.argmax()) if strength.max() >= CLEAR else None

    def _strength(self, direction: int, first: int, last: int) -> np.ndarray:
        return self.steps.strength(direction, first, last, self.chain)

    def _bases(self, count: int) -> int:
        return round(count / self.cells.bases_per_cell)

    def _probes(self, count: int) -> int:
        return count * self.cells.cells_per_probe
