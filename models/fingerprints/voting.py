"""Names clones by a vote of the references, calibrated on the references themselves.

A reference's vote is exp(−cost), where each probe at which it differs from the clone adds that
probe's cost. A taxon's support is its share of the votes, among which is one for the taxa that the
references lack. Only a taxon that holds the median vote can have over half, so no other is counted.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ...warehouse.readers.taxonomy import Lineage
from .codes import N

# What calibration chooses from. Lacking taxa never outvote a reference that matches well.
COST_SCALES = 2 ** np.arange(-1.5, 1.1, 0.25)
LACKING_VOTES = np.geomspace(1e-30, 0.1, 88)
# The share of clones that are taken to have their very sequence among the references. With none,
# a library of one reference a taxon would name nothing.
KNOWN_SHARE = 0.25
MOST_TESTED = 1000  # references that calibration names
VOTES_AT_ONCE = 1 << 18
LEAST_SUPPORT = 1e-6  # keeps a loss finite


class Voters:
    """References, sorted by their lineages, of which none is empty."""

    def __init__(self, fingerprints: np.ndarray, lineages: Sequence[Lineage]) -> None:
        self.probes = (fingerprints != N).any(axis=0)
        self.calls = np.array([0, 1, 0.5], np.float32)[fingerprints[:, self.probes]]
        self.taxa = _taxa(lineages)
        numbers: dict[str, int] = {}
        self.ranks = np.full(self.taxa.shape[1:], -1)  # references × depths; −1 past a lineage
        for row, lineage in zip(self.ranks, lineages, strict=True):
            row[: len(lineage)] = [numbers.setdefault(rank, len(numbers)) for rank, _ in lineage]

        costs = COST_SCALES[:, None] * -np.log(self._variability())
        losses = np.array([self._losses(scaled) for scaled in costs])
        best = losses.min(axis=2).sum(axis=1).argmin()
        self.costs = costs[best]
        self.lacking = LACKING_VOTES[losses[best].argmin(axis=1)]  # for each rank

    def support(self, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each clone's median voter, and the support of its taxa, which falls with depth.

        `probability` is clones × probes: the chance of a 1, or NaN. Past a lineage, support is 0.
        """
        chances = np.nan_to_num(probability[:, self.probes], nan=0.5)
        voter, votes, total = self._vote(chances, self.costs)
        shares = votes / (total + self.lacking[self.ranks[voter]])
        return voter, np.minimum.accumulate(shares, axis=1)

    def _variability(self) -> np.ndarray:
        """For each probe, how often a reference differs from the rest of its least shared taxon."""
        shared_depth = (self.taxa[1] - self.taxa[0] > 1).sum(axis=1)
        related = np.flatnonzero(shared_depth)
        start, stop = self.taxa[:, related, shared_depth[related] - 1]
        sums = np.cumsum(np.pad(self.calls, ((1, 0), (0, 0))), axis=0, dtype=float)
        own = self.calls[related]
        rest = (sums[stop] - sums[start] - own) / (stop - start - 1)[:, None]
        differing = own * (1 - rest) + (1 - own) * rest
        return (differing.sum(axis=0) + 1) / (len(related) + 2)

    def _losses(self, costs: np.ndarray) -> np.ndarray:
        """Name references as if they were clones, without and with their own vote.

        Return the log loss of the support, as ranks × `LACKING_VOTES`.
        """
        tested = np.arange(0, len(self.calls), -(-len(self.calls) // MOST_TESTED))
        losses = np.zeros((self.ranks.max() + 1, len(LACKING_VOTES)))
        for weight, left_out in ((1 - KNOWN_SHARE, tested), (KNOWN_SHARE, None)):
            voter, votes, total = self._vote(self.calls[tested], costs, left_out)
            start, stop = self.taxa[:, voter]
            is_right = (start <= tested[:, None]) & (tested[:, None] < stop)
            for rank, loss in enumerate(losses):
                case, depth = np.nonzero((self.ranks[voter] == rank) & (self.ranks[tested] >= 0))
                support = votes[case, depth, None] / (total[case] + LACKING_VOTES)
                foreseen = np.where(is_right[case, depth, None], support, 1 - support)
                loss -= weight * np.log(foreseen + LEAST_SUPPORT).sum(axis=0)
        return losses

    def _vote(
        self, chances: np.ndarray, costs: np.ndarray, left_out: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each row's median voter, the votes for its taxa, and a column of all votes.

        A vote is averaged over the fingerprints that the row's chances of a 1 allow.
        """
        mismatch = np.exp(-costs)
        if_one = np.log(chances + (1 - chances) * mismatch, dtype=np.float32)
        if_zero = np.log(1 - chances + chances * mismatch, dtype=np.float32)
        found, step = [], max(VOTES_AT_ONCE // len(self.calls), 1)
        for first in range(0, len(chances), step):
            rows = slice(first, first + step)
            logs = (if_one[rows] - if_zero[rows]) @ self.calls.T
            votes = np.exp(logs + if_zero[rows].sum(axis=1, keepdims=True))
            row = np.arange(len(votes))[:, None]
            if left_out is not None:
                votes[row, left_out[rows, None]] = 0
            before = np.zeros((len(votes), len(self.calls) + 1))
            np.cumsum(votes, axis=1, dtype=float, out=before[:, 1:])
            total = before[:, [-1]]
            voter = (before[:, 1:] >= total / 2).argmax(axis=1)
            start, stop = self.taxa[:, voter]
            found.append((voter, before[row, stop] - before[row, start], total))
        voter, votes, total = map(np.concatenate, zip(*found, strict=True))
        return voter, votes, total


def _taxa(lineages: Sequence[Lineage]) -> np.ndarray:
    """Where each reference's taxa start and stop among the references: 2 × references × depths."""
    bounds = np.zeros((2, len(lineages), max(map(len, lineages))), int)
    for depth in range(bounds.shape[2]):
        start = 0
        for taxon, members in groupby(lineage[: depth + 1] for lineage in lineages):
            stop = start + len(list(members))
            if len(taxon) > depth:
                bounds[:, start:stop, depth] = [[start], [stop]]
            start = stop
    return bounds
