"""`cluster`: from a run of calls to a tree, groups, and a name for each clone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ...warehouse.clones import PROBES, SEQUENCES
from ...warehouse.commit import build
from ...warehouse.datasets import attribute, attribute_runs, attributes
from ...warehouse.draft import Draft
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.provenance import Plan
from ...warehouse.readers.taxonomy import Lineage
from ...warehouse.store import Run, Warehouse
from .bits import NO_OVERLAP, distinct, overlap_always
from .codes import N, as_text
from .known import KnownSequences, load_sequences
from .naming import is_informative, spelled, write_groups, write_identifications
from .stored_calls import StoredCalls
from .tree_tables import write_tree
from .upgma import cluster_fingerprints

MOST_LEAVES = 500_000
MOST_KINDS_WITH_N = 100_000


def cluster(
    warehouse: Warehouse,
    source: Run,
    *,
    cut: float,
    library: str | None,
    references: bool,
    min_support: float,
    max_distance: float,
    name: str | None,
) -> Run:
    """Cluster the clones of a calling run, with the dataset's current references if asked."""
    sheets = attribute_runs(warehouse, source.dataset)
    sequences = warehouse.runs(source.dataset, SEQUENCES, PROBES) if references else []
    naming = {"min_support": min_support, "max_distance": max_distance}

    def fill(draft: Draft) -> None:
        calls = StoredCalls(warehouse, source)
        libraries = _libraries(warehouse, sheets, library)
        known = _known(warehouse, [source, *sequences], calls)
        leaves, fingerprints, lineages = _with_references(calls, known)
        placed = _placeable(leaves, fingerprints)
        leaves, left_out = leaves.filter(placed), leaves.filter(~placed)
        tree = cluster_fingerprints(fingerprints[placed])
        groups = write_tree(draft, tree, leaves, cut=cut, left_out=left_out)
        draft.write("tree_probes", calls.probes.to_frame().with_row_index("position"))
        names = write_identifications(draft, calls, known, **naming) if known else {}
        write_groups(draft, leaves.with_columns(group_id=groups), libraries, lineages, names)

    plan = Plan(
        kind="cluster",
        dataset=source.dataset,
        parameters={"cut": cut, "library": library, "references": references} | naming,
        inputs=[source, *sheets, *sequences],
        name=name,
        hint=source.parameters["method"],
    )
    return build(warehouse, plan, fill)


def _libraries(warehouse: Warehouse, sheets: Sequence[Run], name: str | None) -> pl.DataFrame:
    """Clones' libraries: the named attribute, or else one called `library` if there is one."""
    described = attributes(warehouse, sheets)
    if name is None and "library" not in map(str.casefold, described.columns):
        return pl.DataFrame(schema={"sample": pl.String, "library": pl.String})
    return described.select("sample", library=attribute(described, name or "library", "--library"))


def _known(warehouse: Warehouse, runs: Sequence[Run], calls: StoredCalls) -> KnownSequences | None:
    """Known sequences' fingerprints, less the probes that called no clone."""
    arrayed = [probe for (probe,) in warehouse.rows("SELECT probe FROM probe_rules", runs)]
    known = load_sequences(warehouse, runs, calls.clones["sample"].to_list(), arrayed)
    place = {probe: j for j, probe in enumerate(arrayed)}
    columns = [place[probe] for probe in calls.probes]
    return known and replace(known, fingerprints=known.fingerprints[:, columns])


def _with_references(
    calls: StoredCalls, known: KnownSequences | None
) -> tuple[pl.DataFrame, np.ndarray, dict[str, Lineage]]:
    """Add the sequences that were never arrayed. Return also the lineages of known leaves."""
    leaves, fingerprints, lineages = calls.clones, calls.fingerprints, {}
    if known:
        clones = leaves["sample"].to_list()
        for i, lineage in enumerate(known.lineages):
            lineages[clones[known.clone[i]] if i in known.clone else known.names[i]] = lineage
        rest = [i for i in range(len(known.names)) if i not in known.clone]
        references = pl.DataFrame({"sample": known.names, "role": "reference"})[rest]
        leaves = pl.concat([leaves, references])
        fingerprints = np.vstack([fingerprints, known.fingerprints[rest]])
    taxonomy = [spelled(lineages.get(name, ())) for name in leaves["sample"].to_list()]
    leaves = leaves.with_columns(
        fingerprint=pl.Series(as_text(fingerprints)), lineage=pl.Series(taxonomy, dtype=pl.String)
    )
    return leaves, fingerprints, lineages


def _placeable(leaves: pl.DataFrame, fingerprints: np.ndarray) -> np.ndarray:
    """Which leaves have enough calls for the tree. Say what is left out, and refuse too many."""
    placed = (fingerprints != N).any(axis=1)
    is_reference = (leaves["role"] == "reference").to_numpy()
    placed[is_reference] = is_informative(fingerprints[is_reference])
    for (role,), lost in leaves.filter(~placed).group_by("role", maintain_order=True):
        note(f"Left out for too few calls: {count(lost.height, role)} ({some(lost['sample'])}).")
    called = fingerprints[placed] != N
    crowded = len(called) > MOST_KINDS_WITH_N and not called.all()
    if len(called) > MOST_LEAVES or (
        crowded and len(distinct(fingerprints[placed])[0]) > MOST_KINDS_WITH_N
    ):
        raise UserError(
            f"A tree of {len(called):,} leaves is past the limit: {MOST_LEAVES:,}, or "
            f"{MOST_KINDS_WITH_N:,} different fingerprints if any has an N. Split the dataset."
        )
    if not overlap_always(called):
        note(f"Some clones have no called probe in common: their distance is {NO_OVERLAP:g}.")
    return placed
