"""Holds a table to its DDL: cells as they are written, and then the whole file."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from ..schema.definitions import Column, Table
from .columns import all_finite
from .engine import Engine, identifier, read_parquet, table_file
from .messages import UserError


def check_cells(table: Table, column: Column, cells: pa.Array) -> None:
    """Refuse NULL in a NOT NULL column, and numbers that are not finite."""
    if column.required and cells.null_count:
        raise _refusal(table, f"a row breaks {column.name} IS NOT NULL")
    if pa.types.is_floating(cells.type) and not all_finite(pl.Series(cells)):
        raise _refusal(table, f"a row breaks isfinite({column.name})")


def check_file(engine: Engine, table: Table, folder: Path, rows: int) -> None:
    """Refuse the table's file in `folder` if it breaks a CHECK, or repeats a key."""
    source = read_parquet([table_file(folder, table.name)])
    if table.checks and (rule := _broken_check(engine, table, source)):
        raise _refusal(table, f"a row breaks {rule}")
    if rows > 1 and (repeated := _repeated_key(engine, table, source, rows)):
        raise _refusal(table, f"the key ({', '.join(table.key)}) repeats: {repeated}")


def _refusal(table: Table, problem: str) -> UserError:
    return UserError(f"Nothing was written: in table {table.name}, {problem}.")


def _broken_check(engine: Engine, table: Table, source: str) -> str | None:
    # As a filter, most rules are settled by each row group's statistics.
    broken = [f"NOT ({rule})" for rule in table.checks]
    query = f"SELECT {', '.join(broken)} FROM {source} WHERE {' OR '.join(broken)} LIMIT 1"
    rows = engine.connection.sql(query).fetchall()
    return table.checks[rows[0].index(True)] if rows else None


def _repeated_key(engine: Engine, table: Table, source: str, rows: int) -> object:
    """Sorted hashes find candidates far faster than a GROUP BY, which then confirms them."""
    key = ", ".join(map(identifier, table.key))
    varying = ", ".join(identifier(name) for name in table.key if name != "run") or "run"
    hashed = engine.connection.sql(f"SELECT hash({varying}) FROM {source}")
    hashes, filled = np.empty(rows, np.uint64), 0
    for batch in pa.RecordBatchReader.from_stream(hashed):
        hashes[filled : filled + len(batch)] = batch[0].to_numpy()
        filled += len(batch)
    hashes.sort()
    if not (hashes[1:] == hashes[:-1]).any():
        return None
    query = f"SELECT {key} FROM {source} GROUP BY ALL HAVING count(*) > 1 LIMIT 1"
    return next(iter(engine.connection.sql(query).fetchall()), None)
