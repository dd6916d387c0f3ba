"""The reserved run: every table with no rows, so that each table's glob always matches."""

from ..schema.definitions import tables
from .draft import write_empty
from .staging import locked, publish, staging_folder
from .store import Warehouse


def add_reserved_run(warehouse: Warehouse) -> None:
    """Add this release's reserved run, beside those of earlier releases."""
    with locked(warehouse.root), staging_folder(warehouse.root) as folder:
        if not warehouse.reserved_folder.exists():
            for table in tables().values():
                write_empty(table, folder)
            publish(folder, warehouse.reserved_folder)
