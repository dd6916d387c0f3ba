"""Writes what the known sequences say of a tree's clones and groups."""

from collections.abc import Collection

import numpy as np
import polars as pl

from ...warehouse.columns import coded
from ...warehouse.draft import Draft
from ...warehouse.readers.taxonomy import Lineage
from .bits import distinct
from .codes import N
from .known import KnownSequences
from .nearest import nearest_references
from .stored_calls import StoredCalls
from .voting import Voters

GROUP_SHARE = 0.75  # of its clones, that a group's name must fit; at least half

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
    draft: Draft,
    leaves: pl.DataFrame,
    libraries: pl.DataFrame,
    known: Collection[str],
    names: dict[str, Lineage],
) -> None:
    """Count each group's clones by library, and name it after most of its clones' `names`."""
    clones = leaves.filter(_IS_CLONE).join(libraries, on="sample", how="left")
    counts = clones.group_by("group_id", "library").len("clones").sort("group_id", "library")
    draft.write("group_counts", counts)

    is_known = pl.col("sample").is_in(pl.Series(list(known), dtype=pl.String).implode())
    groups = leaves.group_by("group_id").agg(clones=_IS_CLONE.sum(), known=is_known.sum())
    if names:
        members = clones.group_by("group_id").agg("sample")
        taxa = _taxa([_majority([names[n] for n in own]) for own in members["sample"].to_list()])
        named = taxa.select("rank", "taxon", group_id=members["group_id"])
        groups = groups.join(named, on="group_id", how="left")
    draft.write("tree_groups", groups.sort("group_id"))


def write_identifications(
    draft: Draft,
    calls: StoredCalls,
    known: KnownSequences,
    *,
    min_support: float,
    max_distance: float,
) -> dict[str, Lineage]:
    """Give each clone its nearest known sequences, and a name. Return the names.

    The known sequences are the references, and the controls that have a taxonomy.
    """
    usable = np.flatnonzero(is_informative(known.fingerprints)).tolist()
    usable = [i for i in usable if known.lineages[i] or i not in known.clone]
    if not usable:
        return {}
    lineages = [known.lineages[i] for i in usable]
    kinds, kind = distinct(calls.fingerprints)
    nearest = nearest_references(kinds, known.fingerprints[usable], lineages)
    distance, is_called = nearest.distance[kind], (calls.fingerprints != N).any(axis=1)
    needed = np.where(distance <= max_distance, min_support, np.inf)
    names, support = _voted(calls, known, usable, needed)
    rows = _taxa(names).with_columns(
        calls.clones["sample"],
        distance=distance,
        nearest=nearest.count[kind],
        support=pl.Series(support, nan_to_null=True),
        nearest_taxon=_taxa(_cut(lineages, nearest.witness, nearest.depth))["taxon"].gather(kind),
    )
    draft.write("identifications", rows.filter(is_called))

    clone, place = np.nonzero((nearest.listed[kind] >= 0) & is_called[:, None])
    pairs = {
        "sample": coded(calls.clones["sample"], clone),
        "reference": coded([known.names[i] for i in usable], nearest.listed[kind[clone], place]),
        "distance": distance[clone],
    }
    draft.write("nearest_references", pl.DataFrame(pairs))
    return dict(zip(calls.clones["sample"].to_list(), names, strict=True))


def _voted(
    calls: StoredCalls, known: KnownSequences, usable: list[int], needed: np.ndarray
) -> tuple[list[Lineage], np.ndarray]:
    """Each clone's taxa that have more support than `needed`, and the support of the last.

    A control that has a taxonomy keeps it.
    """
    source, depth = np.zeros((2, len(needed)), int)
    support = np.full(len(needed), np.nan)
    if order := sorted((i for i in usable if known.lineages[i]), key=known.lineages.__getitem__):
        voters = Voters(known.fingerprints[order], [known.lineages[i] for i in order])
        voter, supports = voters.support(calls.probability())
        source, depth = np.take(order, voter), (supports > needed[:, None]).sum(axis=1)
        support[depth > 0] = supports[depth > 0, depth[depth > 0] - 1]
    for i, clone in known.clone.items():
        if known.lineages[i]:
            source[clone], depth[clone], support[clone] = i, len(known.lineages[i]), 1
    return _cut(known.lineages, source, depth), support


def _cut(lineages: list[Lineage], source: np.ndarray, depth: np.ndarray) -> list[Lineage]:
    return [lineages[i][:ranks] for i, ranks in zip(source.tolist(), depth.tolist(), strict=True)]


def _majority(lineages: list[Lineage]) -> Lineage:
    """The taxa, from the top, that over `GROUP_SHARE` of the lineages have."""
    taxa = sorted(lineages)[len(lineages) // 2]
    while sum(lineage[: len(taxa)] == taxa for lineage in lineages) <= GROUP_SHARE * len(lineages):
        taxa = taxa[:-1]
    return taxa


def _taxa(lineages: list[Lineage]) -> pl.DataFrame:
    """A row for each lineage: its last rank and taxon, its family and genus, and all of it."""
    places: dict[Lineage, int] = {}
    place = [places.setdefault(lineage, len(places)) for lineage in lineages]
    rows = [
        (*(x[-1] if x else (None, None)), dict(x).get("family"), dict(x).get("genus"), spelled(x))
        for x in places
    ]
    columns = ("rank", "taxon", "family", "genus", "lineage")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")[place]
