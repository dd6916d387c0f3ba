"""Removing runs, and verifying them."""

import shutil
from collections import defaultdict
from pathlib import Path

import duckdb

from ..schema.definitions import tables
from .engine import scan, table_file
from .messages import UserError, some
from .provenance import sha256
from .staging import locked, staging_folder, sync
from .store import Warehouse


def remove(warehouse: Warehouse, name: str, *, cascade: bool) -> list[str]:
    """Remove a run, after the runs built from it if `cascade`. Return the names removed."""
    with staging_folder(warehouse.root) as trash, locked(warehouse.root):
        if name not in warehouse.run_names():
            raise UserError(f"There is no run named {name!r}. See `microprint runs`.")
        built_on = dependents(_children(_inputs(warehouse)), name)
        if built_on and not cascade:
            raise UserError(
                f"Other runs were built from {name}: {some(built_on)}. "
                "Add --cascade to remove them too."
            )
        for doomed in (*built_on, name):
            shutil.move(warehouse.runs_folder / doomed, trash / doomed)
            sync(warehouse.runs_folder)
    return [*built_on, name]


def dependents(children: dict[str, list[str]], name: str) -> list[str]:
    """Every run built from `name`, directly or not, each before those it was built from."""
    found: dict[str, None] = {}

    def visit(parent: str) -> None:
        for child in children.get(parent, []):
            if child not in found:
                visit(child)
                found[child] = None

    visit(name)
    return list(found)


def problems(warehouse: Warehouse) -> list[str]:
    """What is wrong with the warehouse's files and lineage, one sentence a run."""
    runs, damaged = warehouse.survey()
    faults: dict[str, list[str]] = defaultdict(list)
    for name in damaged:
        faults[name].append("runs.parquet cannot be read, or the folder was renamed")
    recorded = _read_each(warehouse, "run_tables", [run.name for run in runs])
    inputs = _inputs(warehouse)
    present = {run.id for run in runs}
    for run in runs:
        try:
            faults[run.name] += _file_faults(run.folder, recorded[run.name])
        except FileNotFoundError:
            faults[run.name].append("a file vanished")
        faults[run.name] += [
            f"its input run {parent} is missing"
            for _, parent, parent_id in inputs[run.name]
            if parent_id not in present and parent not in damaged
        ]
    children = _children(inputs)
    return [
        f"{name}: {'; '.join(found)}. "
        f"Runs built from it: {some(dependents(children, name), most=50)}."
        for name, found in faults.items()
        if found and (warehouse.runs_folder / name).exists()  # else it was removed meanwhile
    ] + _reserved_faults(warehouse)


def _file_faults(folder: Path, recorded: list[tuple]) -> list[str]:
    if not recorded:
        return ["run_tables.parquet is missing or cannot be read"]
    faults = []
    expected = {table_file(folder, table): digest for _, table, _, digest in recorded}
    for file, digest in expected.items():
        if not file.exists():
            faults.append(f"{file.name} is missing")
        elif sha256(file) != digest:
            faults.append(f"{file.name} was truncated or altered")
    strays = set(folder.glob("*.parquet")) - {*expected, table_file(folder, "run_tables")}
    return faults + [f"{file.name} was not written by this run" for file in sorted(strays)]


def _reserved_faults(warehouse: Warehouse) -> list[str]:
    folder = warehouse.reserved_folder
    if not folder.exists():
        return []
    for table in tables().values():
        try:
            warehouse.engine.connection.sql(scan(table, [folder])).fetchall()
        except duckdb.Error:
            return [
                f"{folder.name}: {table.name}.parquet cannot be read. Copy that folder, which "
                "holds no data, from a new warehouse."
            ]
    return []


def _inputs(warehouse: Warehouse) -> dict[str, list[tuple]]:
    return _read_each(warehouse, "run_inputs", warehouse.run_names())


def _children(inputs: dict[str, list[tuple]]) -> dict[str, list[str]]:
    children = defaultdict(list)
    for child, rows in inputs.items():
        for _, parent, _ in rows:
            children[parent].append(child)
    return children


def _read_each(warehouse: Warehouse, table: str, names: list[str]) -> dict[str, list[tuple]]:
    by_run = defaultdict(list)
    for row in warehouse.readable_rows(f"SELECT * FROM {table}", names):
        by_run[row[0]].append(row)
    return by_run
