"""What the second stage works on: bases of coverage, or probes, counted from 5′ to 3′."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...transforms.tracks import spans
from .steps import Steps, calibrate

BASE_WIDTHS, PROBE_WIDTHS = (4, 16, 64), (3, 9, 27)


@dataclass(frozen=True)
class Cells:
    """The signal at full resolution, with the first stage's expressed `stretches`.

    Those, `chains` and `genes` are spans of cells, in order. `forward` marks the genes that run
    the way of their chain: all of them, unless one chain holds both strands.
    """

    signal: np.ndarray
    stretches: np.ndarray
    chains: np.ndarray
    genes: np.ndarray
    forward: np.ndarray
    bases_per_cell: float = 1.0
    per_probe: int = 1

    @cached_property
    def active(self) -> np.ndarray:
        """The rows of the genes of which at least half is expressed."""
        expressed = self.expressed(self.genes)
        return np.flatnonzero((2 * expressed >= spans.lengths(self.genes)) & (expressed > 0))

    @cached_property
    def steps(self) -> Steps:
        widths = BASE_WIDTHS if self.per_probe > 1 else PROBE_WIDTHS
        return calibrate(self.signal, self.genes[self.active], widths)

    def count(self, bases: int) -> int:
        """Return how many cells span so many bases."""
        return round(bases / self.bases_per_cell)

    def expressed(self, found: np.ndarray) -> np.ndarray:
        """Return how many cells of each span are expressed."""
        row, _, shared = spans.overlaps(found, self.stretches)
        return np.bincount(row, shared, len(found))

    def chains_of(self, found: np.ndarray) -> np.ndarray:
        """Return the chain in which each span starts."""
        return self.chains[np.searchsorted(self.chains[:, 1], found[:, 0], side="right")]
