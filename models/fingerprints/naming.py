"""Writes what the known sequences say of a tree's clones and groups."""

from itertools import takewhile

import numpy as np
import polars as pl

from ...warehouse.columns import coded
from ...warehouse.draft import Draft
from ...warehouse.readers.taxonomy import Lineage
from .bits import distinct
from .codes import N
from .identification import nearest_references
from .known import KnownSequences

_IS_CLONE = pl.col("role") != "reference"


def is_informative(fingerprints: np.ndarray) -> np.ndarray:
    """Which sequences are clear at half or more of the probes that any of them is clear at.

    One with a long run of ambiguous bases has only 1s and Ns, and would be near to everything.
    """
    called = fingerprints != N
    return 2 * called.sum(axis=1) >= max(called.any(axis=0).sum(), 1)


def spelled(lineage: Lineage) -> str | None:
    return ";".join(taxon for _, taxon in lineage) or None


def write_groups(
    draft: Draft, leaves: pl.DataFrame, libraries: pl.DataFrame, lineages: dict[str, Lineage]
) -> None:
    """Count each group's clones by library, and name it after its leaves that have `lineages`."""
    clones = leaves.filter(_IS_CLONE).join(libraries, on="sample", how="left")
    counts = clones.group_by("group_id", "library").len("clones").sort("group_id", "library")
    draft.write("group_counts", counts)

    is_known = pl.col("sample").is_in(pl.Series(list(lineages), dtype=pl.String).implode())
    groups = leaves.group_by("group_id").agg(clones=_IS_CLONE.sum(), known=is_known.sum())
    members = leaves.filter(is_known).group_by("group_id").agg("sample")
    taxa = _taxa([_shared([lineages[name] for name in names]) for names in members["sample"]])
    named = taxa.select("rank", "taxon", group_id=members["group_id"])
    draft.write("tree_groups", groups.join(named, on="group_id", how="left").sort("group_id"))


def write_identifications(
    draft: Draft,
    leaves: pl.DataFrame,
    fingerprints: np.ndarray,
    known: KnownSequences,
    max_distance: float,
) -> None:
    """Name each clone after the nearest references, and controls that have a taxonomy."""
    usable = np.flatnonzero(is_informative(known.fingerprints)).tolist()
    usable = [i for i in usable if known.lineages[i] or i not in known.clone]
    if not usable:
        return
    lineages = [known.lineages[i] for i in usable]
    is_clone = leaves.select(_IS_CLONE).to_series()
    clones = leaves["sample"].filter(is_clone)
    kinds, kind = distinct(fingerprints[is_clone.to_numpy()])
    nearest = nearest_references(kinds, known.fingerprints[usable], lineages)

    depths = np.where(nearest.distance <= max_distance, nearest.depth, 0)
    found, row = np.unique(np.stack([nearest.witness, depths], axis=1), axis=0, return_inverse=True)
    taxa = _taxa([lineages[witness][:depth] for witness, depth in found.tolist()])[row[kind]]
    distance, count = nearest.distance[kind], nearest.count[kind]
    draft.write("identifications", taxa.with_columns(clones, distance=distance, nearest=count))

    clone, place = np.nonzero(nearest.listed[kind] >= 0)
    references = coded([known.names[i] for i in usable], nearest.listed[kind[clone], place])
    pairs = {"sample": coded(clones, clone), "reference": references, "distance": distance[clone]}
    draft.write("nearest_references", pl.DataFrame(pairs))


def _shared(lineages: list[Lineage]) -> Lineage:
    """The ranks, from the top, on which all lineages that are not empty agree."""
    ranks = zip(*filter(None, lineages), strict=False)
    return tuple(taxa[0] for taxa in takewhile(lambda taxa: len(set(taxa)) == 1, ranks))


def _taxa(lineages: list[Lineage]) -> pl.DataFrame:
    rows = [
        (*(x[-1] if x else (None, None)), dict(x).get("family"), dict(x).get("genus"), spelled(x))
        for x in lineages
    ]
    columns = ("rank", "taxon", "family", "genus", "lineage")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
