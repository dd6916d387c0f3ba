"""Reads the DDL in `tables/` and the queries in `views/`, without starting a database.

A table is a comment that gives its grain, then `CREATE TABLE` with one commented column a line.
A view is a comment that gives its grain, then one query.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FORMAT_VERSION = 1

_FOLDER = Path(__file__).parent
_TABLE = re.compile(r"((?:^--.*\n)+)CREATE TABLE (\w+) \(\n(.*(?:\n.*)*?)\n\);", re.MULTILINE)
_COLUMN = re.compile(r'"?(\w+)"? +(\w+)( NOT NULL)?(?: CHECK \((.*)\))?,? +-- (.*)')
_CONSTRAINT = re.compile(r"(PRIMARY KEY|UNIQUE|CHECK) \((.*)\),?")
_VIEW = re.compile(r"((?:--[^\n]*\n)+)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    required: bool
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    area: str
    grain: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]  # NULL counts as a value
    checks: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]


@dataclass(frozen=True)
class View:
    name: str
    grain: str
    query: str


@cache
def tables() -> dict[str, Table]:
    """Every table, by name."""
    return {
        name: _parse_table(name, path.stem, comment, body)
        for path in _files("tables")
        for comment, name, body in _TABLE.findall(path.read_text("utf-8"))
    }


@cache
def views() -> dict[str, View]:
    """Every view, by name."""
    return {
        path.stem: View(path.stem, _prose(comment), query.strip().removesuffix(";"))
        for path in _files("views")
        for comment, query in _VIEW.findall(path.read_text("utf-8"))
    }


@cache
def digest() -> str:
    """A short hash that changes whenever a table or a view does."""
    files = _files("tables") + _files("views")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:8]


def needed_by(query: str) -> list[str]:
    """The tables and views that a query may read, each after those that it reads itself."""
    needed: dict[str, None] = {}

    def visit(text: str, within: tuple[str, ...]) -> None:
        for word in dict.fromkeys(re.findall(r"\w+", text.lower())):
            if word in views() and word not in (*within, *needed):
                visit(re.sub(r"--.*", "", views()[word].query), (*within, word))
                needed[word] = None
            elif word in tables():
                needed[word] = None

    visit(query, ())
    return list(needed)


def _files(kind: str) -> list[Path]:
    return sorted((_FOLDER / kind).glob("*.sql"))


def _prose(comment: str) -> str:
    return " ".join(line.removeprefix("--").strip() for line in comment.splitlines())


def _parse_table(name: str, area: str, comment: str, body: str) -> Table:
    columns, checks, key = [], [], ()
    for line in map(str.strip, body.splitlines()):
        if constraint := _CONSTRAINT.fullmatch(line):
            if constraint[1] == "CHECK":
                checks.append(constraint[2])
            else:
                key = tuple(re.findall(r"\w+", constraint[2]))
        elif column := _COLUMN.fullmatch(line):
            columns.append(Column(column[1], column[2], bool(column[3]), column[5]))
            checks += [column[4]] if column[4] else []
        else:
            raise ValueError(f"{area}.sql, table {name}: cannot read the line {line!r}")
    return Table(name, area, _prose(comment), tuple(columns), key, tuple(checks))
