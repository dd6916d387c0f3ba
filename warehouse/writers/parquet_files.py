"""Tables as single Parquet files."""

import shutil
from functools import partial
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from ...schema.definitions import tables
from ..engine import table_file
from ..store import Run, Warehouse


def export(warehouse: Warehouse, run: Run | None, folder: Path) -> list[Path]:
    """Write a run's tables; or with no run, every table and the current sample attributes."""
    runs = [run] if run else warehouse.runs()
    names = [name for name in tables() if run is None or table_file(run.folder, name).exists()]
    paths = [table_file(folder, name) for name in (*names, *([] if run else ["sample_attributes"]))]
    for path in paths:
        stored = [file for run in runs if (file := table_file(run.folder, path.stem)).exists()]
        warehouse.fetch(partial(_save, stored=stored, path=path), f"FROM {path.stem}", runs)
    return paths


def _save(rows: duckdb.DuckDBPyRelation, stored: list[Path], path: Path) -> None:
    """A table that one file holds, with all of today's columns, is copied."""
    if len(stored) == 1 and pq.read_schema(stored[0]).names == rows.columns:
        shutil.copyfile(stored[0], path)
    else:
        rows.to_parquet(str(path.resolve()))
