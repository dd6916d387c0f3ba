"""Tables as single Parquet files."""

from pathlib import Path

from ...schema.definitions import tables
from ..engine import table_file
from ..store import Run, Warehouse


def export(warehouse: Warehouse, run: Run | None, folder: Path) -> list[Path]:
    """Write a run's tables; or with no run, every table and the current sample attributes."""
    runs = [run] if run else warehouse.runs()
    names = [name for name in tables() if run is None or table_file(run.folder, name).exists()]
    paths = [table_file(folder, name) for name in (*names, *([] if run else ["sample_attributes"]))]
    for path in paths:
        target = str(path.resolve())
        warehouse.fetch(lambda rows, to=target: rows.to_parquet(to), f"FROM {path.stem}", runs)
    return paths
