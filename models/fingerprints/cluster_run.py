"""`cluster`: from a run of calls to a tree, groups, and a name for each clone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ...warehouse.clones import PROBES, SEQUENCES
from ...warehouse.commit import build
from ...warehouse.datasets import attribute, attribute_runs, attributes
from ...warehouse.draft import Draft
from ...warehouse.matrices import pivot
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.provenance import Plan
from ...warehouse.readers.taxonomy import Lineage
from ...warehouse.store import Run, Warehouse
from .bits import NO_OVERLAP, distinct, overlap_always
from .codes import N, as_text, from_floats
from .known import KnownSequences, load_sequences
from .naming import is_informative, spelled, write_groups, write_identifications
from .tree_tables import write_tree
from .upgma import cluster_fingerprints

MOST_LEAVES = 500_000
MOST_KINDS_WITH_N = 100_000

_CALLED_PROBES = 'SELECT DISTINCT probe FROM calls WHERE "call" IS NOT NULL ORDER BY probe'


def cluster(
    warehouse: Warehouse,
    calls: Run,
    *,
    cut: float,
    library: str | None,
    references: bool,
    max_distance: float,
    name: str | None,
) -> Run:
    """Cluster the clones of a calling run, with the dataset's current references if asked."""
    sheets = attribute_runs(warehouse, calls.dataset)
    sequences = warehouse.runs(calls.dataset, SEQUENCES, PROBES) if references else []

    def fill(draft: Draft) -> None:
        clones, probes, fingerprints = _load_calls(warehouse, calls)
        libraries = _libraries(warehouse, sheets, library)
        known = _known(warehouse, [calls, *sequences], clones["sample"].to_list(), probes)
        leaves, fingerprints, lineages = _with_references(clones, fingerprints, known)
        placed = _placeable(leaves, fingerprints)
        leaves, left_out = leaves.filter(placed), leaves.filter(~placed)
        tree = cluster_fingerprints(fingerprints[placed])
        groups = write_tree(draft, tree, leaves, cut=cut, left_out=left_out)
        draft.write("tree_probes", {"position": range(len(probes)), "probe": probes})
        write_groups(draft, leaves.with_columns(group_id=groups), libraries, lineages)
        if known:
            write_identifications(draft, leaves, fingerprints[placed], known, max_distance)

    parameters = {"cut": cut, "library": library, "references": references}
    plan = Plan(
        kind="cluster",
        dataset=calls.dataset,
        parameters=parameters | {"max_distance": max_distance},
        inputs=[calls, *sheets, *sequences],
        name=name,
        hint=calls.parameters["method"],
    )
    return build(warehouse, plan, fill)


def _load_calls(warehouse: Warehouse, run: Run) -> tuple[pl.DataFrame, list[str], np.ndarray]:
    """Clones (with roles) and probes are sorted by name, so that no file's order matters."""
    query = (
        "SELECT sample, if(sample IN (SELECT sample FROM control_calls), 'control', 'clone')"
        " AS role FROM (SELECT DISTINCT sample FROM calls) ORDER BY sample"
    )
    clones, probes = warehouse.frame(query, [run]), warehouse.frame(_CALLED_PROBES, [run])
    if probes.is_empty():
        raise UserError(f"Every call of run {run.name!r} is N. Its table probe_rules says why.")
    cells = 'SELECT sample, probe, "call" AS value FROM calls'
    values = pivot(warehouse, cells, [run], rows=clones[["sample"]], columns=probes, absent=np.nan)
    return clones, probes["probe"].to_list(), from_floats(values)


def _libraries(warehouse: Warehouse, sheets: Sequence[Run], name: str | None) -> pl.DataFrame:
    """Clones' libraries: the named attribute, or else one called `library` if there is one."""
    described = attributes(warehouse, sheets)
    if name is None and "library" not in map(str.casefold, described.columns):
        return pl.DataFrame(schema={"sample": pl.String, "library": pl.String})
    return described.select("sample", library=attribute(described, name or "library", "--library"))


def _known(
    warehouse: Warehouse, runs: Sequence[Run], clones: list[str], probes: list[str]
) -> KnownSequences | None:
    """Known sequences' fingerprints over `probes`, which leave out those that called no clone."""
    arrayed = [probe for (probe,) in warehouse.rows("SELECT probe FROM probe_rules", runs)]
    known = load_sequences(warehouse, runs, clones, arrayed)
    place = {probe: j for j, probe in enumerate(arrayed)}
    return known and replace(known, fingerprints=known.fingerprints[:, [place[p] for p in probes]])


def _with_references(
    clones: pl.DataFrame, fingerprints: np.ndarray, known: KnownSequences | None
) -> tuple[pl.DataFrame, np.ndarray, dict[str, Lineage]]:
    """Add the sequences that were never arrayed. Return also the lineages of known leaves."""
    leaves, lineages = clones, {}
    if known:
        names = clones["sample"].to_list()
        for i, lineage in enumerate(known.lineages):
            lineages[names[known.clone[i]] if i in known.clone else known.names[i]] = lineage
        rest = [i for i in range(len(known.names)) if i not in known.clone]
        references = pl.DataFrame({"sample": known.names, "role": "reference"})[rest]
        leaves = pl.concat([clones, references])
        fingerprints = np.vstack([fingerprints, known.fingerprints[rest]])
    taxonomy = [spelled(lineages.get(name, ())) for name in leaves["sample"].to_list()]
    texts = {"fingerprint": as_text(fingerprints), "lineage": taxonomy}
    return (
        leaves.hstack(pl.DataFrame(texts, dict.fromkeys(texts, pl.String))),
        fingerprints,
        lineages,
    )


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
