"""What is known about clones and probes: the controls' 0/1 matrix, and sequences.

These ingests add up. Where two hold the same name, the later one counts.
"""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from .clone_names import align, match_names, require_names
from .draft import Draft
from .ingest import ingest_reference
from .messages import count, file_error, note, some
from .readers.controls import read_controls
from .readers.sequences import read_sequences
from .store import Warehouse

CONTROLS, SEQUENCES, PROBES = "ingest-controls", "ingest-sequences", "ingest-probes"
MOST_PROBE_BASES = 200


def ingest_controls(warehouse: Warehouse, dataset: str, path: Path, name: str | None) -> None:
    def fill(draft: Draft) -> None:
        matrix = read_controls(path)
        clones, probes = _arrayed(warehouse, dataset)
        if clones:
            align(matrix, clones, probes, str(path))
        cells = matrix.long("controls").select(
            "sample", probe="feature", truth=pl.col("value").cast(pl.Int8)
        )
        draft.write("controls", cells)
        sizes = count(len(matrix.samples), "control clone"), count(len(matrix.features), "probe")
        note(f"Read {' × '.join(sizes)}.")
        _tell_overlap(warehouse, dataset, CONTROLS, "SELECT sample FROM controls", matrix.samples)

    _ingest(warehouse, CONTROLS, dataset, path, fill, name)


def ingest_sequences(warehouse: Warehouse, dataset: str, path: Path, name: str | None) -> None:
    def fill(draft: Draft) -> None:
        records = read_sequences(path)
        names = [record.name for record in records]
        draft.write("known_sequences", {"name": names, "sequence": [r.sequence for r in records]})
        taxa = [(r.name, n, *taxon) for r in records for n, taxon in enumerate(r.lineage, 1)]
        columns = ["name", "depth", "rank", "taxon"]
        draft.write("known_taxa", pl.DataFrame(taxa, columns, orient="row"))
        placed = sum(bool(record.lineage) for record in records)
        note(f"Read {count(len(names), 'sequence')}, {placed:,} with a taxonomy.")
        if clones := _arrayed(warehouse, dataset)[0]:
            controls = some(names[i] for i in match_names(names, clones))
            note(f"Named as a clone, so controls: {controls}. The others are references.")
        _tell_overlap(warehouse, dataset, SEQUENCES, "SELECT name FROM known_sequences", names)

    _ingest(warehouse, SEQUENCES, dataset, path, fill, name)


def ingest_probes(warehouse: Warehouse, dataset: str, path: Path, name: str | None) -> None:
    def fill(draft: Draft) -> None:
        records = read_sequences(path)
        for record in records:
            if len(record.sequence) > MOST_PROBE_BASES:
                raise file_error(
                    path,
                    record.line,
                    f"{record.name!r} has over {MOST_PROBE_BASES} bases, the limit for a probe. "
                    "Clones' sequences go to `ingest sequences`.",
                )
        names = [record.name for record in records]
        if arrayed := _arrayed(warehouse, dataset)[1]:
            require_names(names, arrayed, "probe", str(path))
        draft.write("probe_sequences", {"name": names, "sequence": [r.sequence for r in records]})
        note(f"Read {count(len(names), 'probe')}.")
        _tell_overlap(warehouse, dataset, PROBES, "SELECT name FROM probe_sequences", names)

    _ingest(warehouse, PROBES, dataset, path, fill, name)


def _arrayed(warehouse: Warehouse, dataset: str) -> tuple[list[str], list[str]]:
    """The clones and the probes that have intensities so far."""
    runs = warehouse.runs(dataset, "ingest-intensities")
    clones, probes = (
        warehouse.frame(f"SELECT DISTINCT {column} FROM measurements ORDER BY 1", runs)[column]
        for column in ("sample", "feature")
    )
    return clones.to_list(), probes.to_list()


def _tell_overlap(
    warehouse: Warehouse, dataset: str, kind: str, query: str, names: list[str]
) -> None:
    earlier = warehouse.runs(dataset, kind)
    stored = {name for (name,) in warehouse.rows(query, earlier)}
    if replaced := sorted(stored & set(names)):
        note(f"This file replaces what was stored for {some(replaced)}.")
    if kept := stored - set(names):
        runs = some(run.name for run in earlier)
        note(f"{len(kept):,} from earlier files still count, unless you `rm` their run ({runs}).")


def _ingest(
    warehouse: Warehouse,
    kind: str,
    dataset: str,
    path: Path,
    fill: Callable[[Draft], None],
    name: str | None,
) -> None:
    ingest_reference(
        warehouse, kind=kind, dataset=dataset, paths=[path], options={}, fill=fill, name=name
    )
