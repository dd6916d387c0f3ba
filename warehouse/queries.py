"""Queries kept in .sql files."""

from functools import cache
from pathlib import Path


@cache
def sql_file(beside: str, name: str) -> str:
    """The query in `name`.sql, in the folder of the module whose `__file__` is `beside`."""
    return Path(beside).with_name(f"{name}.sql").read_text("utf-8").strip().removesuffix(";")
