"""`catalog.duckdb`: views and comments for SQL clients. No command reads data through it."""

import tempfile
from pathlib import Path

import duckdb

from ..schema.definitions import FORMAT_VERSION, digest, needed_by, tables, views
from .engine import SETTINGS, identifier, literal, scan
from .messages import note
from .store import Warehouse


def ensure_catalog(warehouse: Warehouse, *, rebuild: bool = False) -> None:
    """Rebuild the catalog if it is missing, or was made for another folder or schema.

    An open client locks the catalog, so what it was made for is also kept in a file beside it.
    """
    catalog, stamp = warehouse.root / "catalog.duckdb", warehouse.root / ".catalog"
    try:
        exists = catalog.exists() and stamp.exists()
        if exists and not rebuild and stamp.read_bytes() == _stamp(catalog):
            return
        from .reserved import add_reserved_run
        from .staging import locked, staging_folder

        add_reserved_run(warehouse)
        with staging_folder(warehouse.root) as folder:
            (folder / catalog.name).write_bytes(_catalog_file(warehouse))
            with locked(warehouse.root):
                catalog.with_suffix(".duckdb.wal").unlink(missing_ok=True)
                (folder / catalog.name).replace(catalog)
                stamp.write_bytes(_stamp(catalog))
    except (OSError, duckdb.Error) as error:
        note(
            f"Could not rebuild {catalog} ({error}). SQL clients that open it may see another "
            "folder's rows or an older schema; microprint's own commands are not affected."
        )


def _stamp(catalog: Path) -> bytes:
    return f"{catalog.parent}\n{digest()}\n{catalog.stat().st_ino}\n".encode(errors="replace")


def _catalog_file(warehouse: Warehouse) -> bytes:
    statements = [
        f"CREATE VIEW catalog_info AS SELECT {literal(warehouse.root)} AS root,"
        f" {FORMAT_VERSION} AS format_version, '{digest()}' AS schema_digest"
    ]
    for table in tables().values():
        query = scan(table, [warehouse.runs_folder], every_run=True)
        statements.append(f"CREATE VIEW {table.name} AS {query}")
        statements.append(f"COMMENT ON VIEW {table.name} IS {literal(table.grain)}")
        statements += [
            f"COMMENT ON COLUMN {table.name}.{identifier(c.name)} IS {literal(c.comment)}"
            for c in table.columns
        ]
    for view in (views()[name] for name in needed_by(" ".join(views())) if name in views()):
        statements.append(f"CREATE VIEW {view.name} AS {view.query}\n")
        statements.append(f"COMMENT ON VIEW {view.name} IS {literal(view.grain)}")
    # Clients before DuckDB 2.0 refuse the newer storage format.
    config = SETTINGS | {"storage_compatibility_version": "v1.0.0"}
    with tempfile.TemporaryDirectory() as scratch:  # DuckDB cuts a database's path at a `?`
        with duckdb.connect(path := Path(scratch, "catalog.duckdb"), config=config) as database:
            database.sql(";".join(["BEGIN", *statements, "COMMIT"]))
        return path.read_bytes()
