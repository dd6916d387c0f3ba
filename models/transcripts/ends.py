"""Places the ends of transcripts at the data's full resolution.

Everything here counts in cells (bases of coverage, or probes), from 5′ to 3′.
"""

from dataclasses import dataclass

import numpy as np

from .steps import RISE, Steps

CLEAR = 1.5  # the strength of a step that counts as an end
FAINT = 0.5  # the strength of a step that places an end which silence proves to exist
USUAL_UTR = 100  # bases; a step further from the gene counts for less
INSIDE = 30  # bases that an end may always lie within its gene, since annotations can be wrong
INSIDE_WEIGHT = 0.5
SLACK = 3  # probes by which the first stage may miss an end


@dataclass(frozen=True)
class Cells:
    """The signal at full resolution, with the first stage's answer for each cell.

    `chains` and `genes` are spans of cells, in order. `forward` marks the genes that run the way
    of their chain: all of them, unless one chain holds both strands.
    """

    signal: np.ndarray
    expressed: np.ndarray
    chains: np.ndarray
    genes: np.ndarray
    forward: np.ndarray
    bases_per_cell: float = 1.0
    per_probe: int = 1

    def count(self, bases: int) -> int:
        """Return how many cells span so many bases."""
        return round(bases / self.bases_per_cell)


@dataclass(frozen=True)
class Chain:
    """One chain's `span` of the cells, with its expressed `stretches`."""

    cells: Cells
    steps: Steps
    span: np.ndarray
    stretches: np.ndarray

    def strength(self, direction: int, first: int, last: int) -> np.ndarray:
        return self.steps.strength(direction, first, last, self.span)

    def strongest(self, direction: int, first: int, last: int, *, least: float) -> int | None:
        """Return the cell of the strongest step in the range, if it reaches `least`."""
        strength = self.strength(direction, first, last)
        return first + int(strength.argmax()) if strength.max(initial=0) >= least else None

    def end(self, direction: int, edge: int, *, room: int, length: int) -> int | None:
        """Return the end of a transcript whose genes span `length` cells and stop at `edge`.

        `direction` is RISE for the 5′ end and FALL for the 3′ end, and `room` is the distance to
        the next expressed gene. The best step near the genes wins, or else the edge of the
        expressed stretch, but not within the genes. None means that neither comes before that gene.
        """
        outward = -1 if direction == RISE else 1
        utr, slack = self.cells.count(USUAL_UTR), SLACK * self.cells.per_probe
        expressed = (self._stretch_edge(direction, edge) - edge) * outward
        furthest = max(min(expressed + slack, room), utr)
        deepest = min(max(self.cells.count(INSIDE), slack - expressed), length // 4)
        first, last = sorted((edge + outward * furthest, edge - outward * deepest))
        distance = (np.arange(first, last + 1) - edge) * outward
        prior = (utr + 1) / (np.maximum(distance, utr) + 1)
        prior[distance < -self.cells.per_probe] = INSIDE_WEIGHT
        strength = self.strength(direction, first, last + 1)
        meets_silence = expressed < room
        if (candidates := strength >= (FAINT if meets_silence else CLEAR)).any():
            return first + int(np.argmax(candidates * strength * prior))
        return edge + outward * max(expressed, 0) if meets_silence else None

    def _stretch_edge(self, direction: int, edge: int) -> int:
        """Return the outer end of the expressed stretch at `edge`, or of the next one inwards."""
        starts, stops = self.stretches.T
        if direction == RISE:
            return int(starts[np.searchsorted(stops, edge, side="right")])
        return int(stops[np.searchsorted(starts, edge) - 1])
