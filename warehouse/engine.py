"""An in-memory DuckDB over Parquet files."""

from __future__ import annotations

import glob
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from ..schema.definitions import Table, needed_by, tables, views
from .messages import UserError

if TYPE_CHECKING:
    import polars as pl

SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}


# Table functions that write files, or that run SQL which could call those.
_WRITES = re.compile(r"(?i)\b(enable_(logg|profil)ing|json_execute_serialized_sql)\b|\bquery\W*\(")
_LISTS = re.compile(r"(?i)\bshow\s|information_schema|duckdb_(views|columns)")


def literal(text: object) -> str:
    """Text as an SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    """Text as an SQL name."""
    return '"' + name.replace('"', '""') + '"'


def table_file(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def scan(table: Table, folders: Sequence[Path], *, every_run: bool = False) -> str:
    """The query that reads a table from these run folders, or from `every_run` under them."""
    if not folders:
        nulls = (f"NULL::{column.type} AS {identifier(column.name)}" for column in table.columns)
        return f"SELECT {', '.join(nulls)} WHERE false"
    fields = ", ".join(
        f"'{column.name}': {{name: '{column.name}', type: '{column.type}', default_value: NULL}}"
        for column in table.columns
    )
    columns = "union_by_name = true" if every_run else f"schema = MAP {{{fields}}}"
    names = ", ".join(map(identifier, table.names))
    ending = f"{'/*' if every_run else ''}/{table.name}.parquet"
    return f"SELECT {names} FROM {read_parquet(folders, ending, columns)}"


def read_parquet(paths: Sequence[Path], ending: str = "", *options: str) -> str:
    """The call that reads these paths, taken literally, each followed by the glob `ending`."""
    files = ", ".join(literal(glob.escape(str(path)) + ending) for path in paths)
    return f"read_parquet({', '.join([f'[{files}]', 'hive_partitioning = false', *options])})"


class Engine:
    """Runs queries in bounded memory, creating only the views that each one names."""

    def __init__(self) -> None:
        self._spill = tempfile.TemporaryDirectory(prefix="microprint-")
        limits = {
            "memory_limit": os.environ.get("MICROPRINT_MEMORY", "2GB"),
            "temp_directory": self._spill.name,
        }
        self.connection = duckdb.connect(config=SETTINGS | limits)
        self.connection.sql("SET enable_progress_bar = false")
        self._defined: dict[str, str] = {}

    def close(self) -> None:
        self.connection.close()
        self._spill.cleanup()

    def prepare(
        self, query: str, folders: Sequence[Path], arguments: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Point the query's tables at `folders`, register its frames, and return its parameters."""
        parameters = {}
        for name, value in arguments.items():
            if hasattr(value, "__arrow_c_stream__"):
                self.connection.register(
                    f"added_{name}" if name in tables() else name, _Stream(value)
                )
            else:
                parameters[name] = value
        for name in needed_by(" ".join([*tables(), *views()]) if _LISTS.search(query) else query):
            if name in views():
                definition = views()[name].query
            else:
                holders = [
                    folder for folder in folders if os.access(f"{folder}/{name}.parquet", os.F_OK)
                ]
                definition = scan(tables()[name], holders)
                if name in arguments:
                    definition += f" UNION ALL BY NAME FROM added_{name}"
            if self._defined.get(name) != definition:
                self.connection.sql(f"CREATE OR REPLACE VIEW {name} AS {definition}")
                self._defined[name] = definition
        return parameters

    def select_only(self, query: str) -> str:
        """Wrap a user's query so that it can only read. As a subquery, even a CTE cannot COPY."""
        kinds = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)
        statements = self.connection.extract_statements(query)
        if len(statements) != 1 or statements[0].type not in kinds or _WRITES.search(query):
            raise UserError(
                "Give one SELECT statement. Queries cannot change the warehouse or write files: "
                "use `rm` to remove a run, and --output to save a result."
            )
        encoded = query.encode()
        ends = [at for at, _ in duckdb.tokenize(query) if encoded[at : at + 1] == b";"]
        return f"SELECT * FROM (\n{encoded[: ends[0]].decode() if ends else query}\n)"


class _Stream:
    """Hands a Polars frame to DuckDB through the Arrow C interface, without importing PyArrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)
