"""Holds a Parquet file to its table's DDL."""

from pathlib import Path

import numpy as np

from ..schema.definitions import Table
from .engine import Engine, identifier, scan

FLOATS = ("DOUBLE", "FLOAT")


def violations(engine: Engine, table: Table, folder: Path, rows: int) -> list[str]:
    """The rules of `table` that its file in `folder` breaks: NOT NULL, CHECK, finiteness, key."""
    source = f"({scan(table, [folder])})"
    rules = [f"{identifier(c.name)} IS NOT NULL" for c in table.columns if c.required]
    rules += [f"isfinite({identifier(c.name)})" for c in table.columns if c.type in FLOATS]
    rules += table.checks
    broken = ", ".join(f"bool_or(NOT ({rule}))" for rule in rules)
    # As a filter, most rules are settled by each row group's statistics.
    suspect = " OR ".join(f"NOT ({rule})" for rule in rules)
    (failed,) = engine.connection.sql(f"SELECT {broken} FROM {source} WHERE {suspect}").fetchall()
    found = [f"a row breaks {rule}" for rule, fails in zip(rules, failed, strict=True) if fails]
    if rows > 1 and (repeated := _repeated_key(engine, table, source)):
        found.append(f"the key ({', '.join(table.key)}) repeats: {repeated}")
    return found


def _repeated_key(engine: Engine, table: Table, source: str) -> object:
    """Sorted hashes find candidates far faster than a GROUP BY, which then confirms them."""
    key = ", ".join(map(identifier, table.key))
    varying = ", ".join(identifier(name) for name in table.key if name != "run") or "run"
    hashed = engine.connection.sql(f"SELECT hash({varying}) AS hashes FROM {source}")
    hashes = np.asarray(hashed.fetchnumpy()["hashes"])
    hashes.sort()
    if not (hashes[1:] == hashes[:-1]).any():
        return None
    query = f"SELECT {key} FROM {source} GROUP BY ALL HAVING count(*) > 1 LIMIT 1"
    return next(iter(engine.connection.sql(query).fetchall()), None)
