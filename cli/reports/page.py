"""A report in the making: an answer, then sections of tables and figures, all from queries."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ...warehouse.datasets import attribute_runs
from ...warehouse.engine import literal
from ...warehouse.queries import sql_file
from ...warehouse.store import Run, Warehouse

if TYPE_CHECKING:
    from .figures import Plot

MOST_ROWS = 200  # of a table on the page
MOST_CHARACTERS = 400  # of a cell
LONGEST_WORD = 32  # characters of a cell that stays on one line

_COMMENT = re.compile(r"^--.*\n", re.MULTILINE)
_INCLUDE = re.compile(r"^( *)\{(\w+)\}$", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class View:
    """The options of `report` that change what is shown."""

    by: str | None = None
    replicates_by: str | None = None
    region: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    caption: str
    query: str  # complete, for `microprint sql`
    header: list[str]
    styles: list[str]  # of each column: number, word or prose
    rows: list[tuple[str, ...]]
    total: int  # rows that the query returns


@dataclass
class Section:
    """Shown as its text, then its figures, then the tables that hold their numbers."""

    title: str
    text: str
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.plots or self.tables)


def sql(name: str) -> str:
    """The query in queries/`name`.sql. A line that reads `{other}` stands for that query.

    Comments are dropped: on a command line, a query that starts with one would be an option.
    """

    def included(line: re.Match[str]) -> str:
        return "\n".join(line[1] + text for text in sql(line[2]).splitlines())

    query = sql_file(str(Path(__file__).with_name("queries") / name), name)
    return _INCLUDE.sub(included, _COMMENT.sub("", query))


class Page:
    """Queries see the run, its lineage and the dataset's attributes, and may use `$run`,
    `$dataset`, `$features` and `$annotation` (runs that it read), and any `$value` given."""

    def __init__(self, warehouse: Warehouse, run: Run, view: View) -> None:
        self.warehouse, self.run, self.view = warehouse, run, view
        self.title, self.answer = run.name, ""
        self.sections: list[Section] = []
        self.lineage = _lineage(warehouse, run)
        self.visible = {*self.lineage, *attribute_runs(warehouse, run.dataset)}
        latest = {each.kind: each.name for each in self.lineage}
        self._values = {
            "run": run.name,
            "dataset": run.dataset,
            "features": run.parameters.get("features") or latest.get("features"),
            "annotation": latest.get("ingest-annotation"),
        }

    def frame(self, query: str, **values: Any) -> pl.DataFrame:
        runs = sorted(self.visible, key=lambda run: run.order)
        return self.warehouse.frame(self._complete(query, values), runs)

    def row(self, query: str, **values: Any) -> dict[str, Any]:
        return self.frame(query, **values).row(0, named=True)

    def metrics(self, **values: Any) -> dict[str, float]:
        """The overall figures of `$run`, by name."""
        query = "SELECT metric, value FROM metrics WHERE run = $run AND class IS NULL"
        return dict(self.frame(query, **values).rows())

    def section(self, title: str, text: str = "") -> None:
        self.sections.append(Section(title, text))

    def table(self, caption: str, query: str, **values: Any) -> pl.DataFrame:
        """Add a query's result to the section, unless it has no rows, and return it.

        Columns that are NULL throughout are not shown.
        """
        frame = self.frame(query, **values)
        columns = [column for column in frame.head(MOST_ROWS) if column.count()]
        if columns:
            table = Table(
                caption,
                self._complete(query, values),
                [column.name.replace("_", " ") for column in columns],
                list(map(_style, columns)),
                list(zip(*map(_cells, columns), strict=True)),
                frame.height,
            )
            self.sections[-1].tables.append(table)
        return frame

    def _complete(self, query: str, values: dict[str, Any]) -> str:
        known = self._values | values
        return re.sub(r"\$(\w+)", lambda found: _constant(known[found[1]]), query)


def _lineage(warehouse: Warehouse, run: Run) -> list[Run]:
    """The run and all that it was built from, in commit order."""
    by_name, found, newest = {each.name: each for each in warehouse.runs()}, {run}, {run}
    while newest:
        parents = warehouse.rows("SELECT DISTINCT input_run FROM run_inputs", list(newest))
        newest = {by_name[name] for (name,) in parents if name in by_name} - found
        found |= newest
    return sorted(found, key=lambda each: each.order)


def _constant(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_constant, value))}]"
    return literal(value) if isinstance(value, str) else repr(value)


def _style(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "number"
    return "prose" if max(len(str(value)) for value in column) > LONGEST_WORD else "word"


def _cells(column: pl.Series) -> list[str]:
    """A column as text, with the same decimals in every row."""
    values = column.to_list()
    if column.dtype.is_numeric():
        sizes = [abs(value) for value in values if value is not None]
        form = _number_format(sizes) if column.dtype.is_float() else ","
        return ["" if value is None else format(value, form) for value in values]
    if column.dtype == pl.Boolean:
        return ["" if value is None else "yes" if value else "no" for value in values]
    texts = ["" if value is None else str(value) for value in values]
    return [
        text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…" for text in texts
    ]


def _number_format(sizes: list[float]) -> str:
    if (all(size % 1 == 0 for size in sizes) and max(sizes) > 1) or min(sizes) >= 1000:
        return ",.0f"
    if any(0 < size < 0.001 for size in sizes) and not 0.1 <= max(sizes) <= 100:
        return ".3g"
    return "z,.3f" if max(sizes) < 10 else "z,.2f"
