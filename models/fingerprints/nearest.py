"""Each fingerprint's nearest references, and how far their lineages agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...transforms.compiled import compiled
from .bits import distances_to, planes

LISTED = 10  # nearest references kept for each fingerprint; all count for their shared taxon


@dataclass(frozen=True)
class Nearest:
    """For each fingerprint, the references at the least distance.

    `listed` holds the first few, padded with −1. They all agree on the first `depth` taxa of the
    lineage of `witness`.
    """

    distance: np.ndarray
    count: np.ndarray
    listed: np.ndarray
    witness: np.ndarray
    depth: np.ndarray


def nearest_references(
    fingerprints: np.ndarray, references: np.ndarray, lineages: Sequence[tuple]
) -> Nearest:
    """Search all references. One with an empty lineage has no say in the taxon."""
    taxa: dict[tuple, int] = {}
    numbered = np.full((len(lineages), max(map(len, lineages)) + 1), -1)
    for row, lineage in zip(numbered, lineages, strict=True):
        row[: len(lineage)] = [taxa.setdefault(taxon, len(taxa)) for taxon in lineage]
    n = len(fingerprints)
    nearest = Nearest(
        np.empty(n), np.zeros(n, int), np.full((n, LISTED), -1), np.full(n, -1), np.zeros(n, int)
    )
    _search(planes(fingerprints), planes(references), numbered, *vars(nearest).values())
    return nearest


@compiled()
def _search(
    fingerprints: np.ndarray,
    references: np.ndarray,
    lineages: np.ndarray,
    distance: np.ndarray,
    count: np.ndarray,
    listed: np.ndarray,
    witness: np.ndarray,
    depth: np.ndarray,
) -> None:
    row = np.empty(len(lineages))
    bits = row.view(np.int64)  # equal fractions divide to equal floats, which sort as their bits
    for i in range(len(distance)):
        distances_to(fingerprints, i, references, row)
        least = bits[0]
        for r in range(len(row)):
            least = min(least, bits[r])
        for r in range(len(row)):
            if bits[r] != least:
                continue
            if count[i] < listed.shape[1]:
                listed[i, count[i]] = r
            distance[i] = row[r]
            count[i] += 1
            if lineages[r, 0] < 0:
                continue
            if witness[i] < 0:
                witness[i], depth[i] = r, lineages.shape[1]
            shared = 0
            while lineages[r, shared] >= 0 and lineages[r, shared] == lineages[witness[i], shared]:
                shared += 1
            depth[i] = min(depth[i], shared)
