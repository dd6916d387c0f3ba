"""Builds a run in staging, checks it, and commits it by one rename."""

import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import polars as pl

from ..schema.definitions import tables
from .catalog import ensure_catalog
from .constraints import check_file
from .draft import Draft
from .engine import table_file
from .messages import UserError
from .provenance import Plan, as_json, sha256, versions
from .reserved import add_reserved_run
from .staging import locked, publish, staging_folder, sweep, sync
from .store import Run, Warehouse


def build(
    warehouse: Warehouse,
    plan: Plan,
    fill: Callable[[Draft], object],
    *,
    recheck: Callable[[], object] = lambda: None,
) -> Run:
    """Return the run that `plan` describes, calling `fill` to make it unless it exists.

    `recheck` runs under the lock just before the commit, and raises if a run that arrived
    meanwhile conflicts with this one.
    """
    runs = warehouse.runs()
    if run := _reusable(plan, runs):
        warehouse.outcomes.setdefault(run, False)
        return run
    with staging_folder(warehouse.root) as folder:
        draft = Draft(folder, plan.name or plan.free_name(_taken(runs)), plan.dataset)
        draft.inputs += plan.inputs
        try:
            fill(draft)
            _write_lineage(draft, plan)
            draft.flush()
        finally:
            draft.discard()
        with ThreadPoolExecutor(1) as beside:
            hashes = beside.submit(_flush_and_hash, draft)
            for name, rows in draft.row_counts.items():
                check_file(warehouse.engine, tables()[name], folder, rows)
        run, is_new = _commit(warehouse, plan, draft, hashes.result(), recheck)
    warehouse.exists = True
    warehouse.outcomes[run] = is_new
    sweep(warehouse.root)
    ensure_catalog(warehouse)
    return run


def _commit(
    warehouse: Warehouse,
    plan: Plan,
    draft: Draft,
    hashes: dict[str, str],
    recheck: Callable[[], object],
) -> tuple[Run, bool]:
    if not warehouse.reserved_folder.exists():
        add_reserved_run(warehouse)
    while True:
        with locked(warehouse.root):
            runs = warehouse.runs()
            if run := _reusable(plan, runs):
                return run, False
            present = {run.id for run in runs}
            if gone := [run.name for run in draft.inputs if run.id not in present]:
                raise UserError(f"The input run {gone[0]} was removed meanwhile. Try again.")
            recheck()
            if draft.name.casefold() not in _taken(runs):
                order = runs[-1].order + 1 if runs else 1
                _write_record(draft, plan, order, warehouse.command, hashes)
                publish(draft.folder, warehouse.runs_folder / draft.name)
                return warehouse.run(draft.name), True
        _rename(draft, plan.free_name(_taken(runs)))  # another writer took the default name
        hashes = _flush_and_hash(draft)


def _taken(runs: list[Run]) -> set[str]:
    return {run.name.casefold() for run in runs}


def _reusable(plan: Plan, runs: list[Run]) -> Run | None:
    equal = [run for run in runs if run.signature == plan.signature]
    if plan.name is None:
        return equal[-1] if equal else None
    named = next((run for run in equal if run.name == plan.name), None)
    if not named and plan.name.casefold() in _taken(runs):
        raise UserError(
            f"The name {plan.name!r} is taken by a run with other inputs, parameters or code. "
            f"Give another --name, or remove it: microprint rm {plan.name}"
        )
    return named


def _write_lineage(draft: Draft, plan: Plan) -> None:
    if inputs := {run.name: run.id for run in draft.inputs}:
        draft.write("run_inputs", {"input_run": [*inputs], "input_id": [*inputs.values()]})
    if plan.files:
        draft.write("run_files", {"path": [*plan.files], "sha256": [*plan.files.values()]})


def _flush_and_hash(draft: Draft) -> dict[str, str]:
    """The slow part of a commit, done before the lock is taken."""
    files = {name: table_file(draft.folder, name) for name in draft.row_counts}
    for file in files.values():
        sync(file)
    return {name: sha256(file) for name, file in files.items()}


def _write_record(
    draft: Draft, plan: Plan, order: int, command: str, hashes: dict[str, str]
) -> None:
    record = {
        "run_id": uuid.uuid4().hex,
        "run_order": order,
        "kind": plan.kind,
        "created_at": datetime.now(UTC).replace(tzinfo=None),
        "command": command,
        "parameters": as_json(plan.parameters),
        "seed": plan.seed,
        "versions": as_json(versions()),
        "signature": plan.signature,
    }
    draft.write("runs", [record])
    draft.flush()
    hashes = hashes | {"runs": sha256(table_file(draft.folder, "runs"))}
    rows = [
        {"table_name": name, "row_count": draft.row_counts[name], "sha256": digest}
        for name, digest in hashes.items()
    ]
    draft.write("run_tables", rows)
    draft.flush()


def _rename(draft: Draft, name: str) -> None:
    """Rewrite a draft's tables under another run name."""
    written, draft.row_counts, draft.name = list(draft.row_counts), {}, name
    for table in written:
        old = table_file(draft.folder, table).rename(draft.folder / "renaming")
        with old.open("rb") as file:
            draft.write(table, pl.read_parquet(file))
        draft.flush()
        old.unlink()
