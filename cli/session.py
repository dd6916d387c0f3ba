"""What commands share: the warehouse, common options, and the closing line."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..warehouse.messages import UserError

if TYPE_CHECKING:
    from ..warehouse.store import Run, Warehouse

root: ContextVar[Path] = ContextVar("root")
command: ContextVar[str] = ContextVar("command")

Dataset = Annotated[str, typer.Argument(metavar="DATASET", help="A named set of samples.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's name; see `runs`.")]
File = Annotated[Path, typer.Argument(metavar="FILE", help="The file to read.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="The files to read.")]
Name = Annotated[str | None, typer.Option(metavar="RUN", help="A name for the new run.")]
Where = Annotated[
    str | None,
    typer.Option(
        metavar="SQL", help="Select samples by attribute, as in \"temp > 5 AND site = 'A'\"."
    ),
]
Missing = Annotated[
    Literal["error", "drop"] | None,
    typer.Option(help="What to do with a sample that was never run for a marker (default: error)."),
]
SamplesIn = Annotated[
    Literal["rows", "columns"] | None,
    typer.Option(help="Where the samples are, in a matrix that does not say."),
]
Descriptive = Annotated[
    str | None,
    typer.Option(
        "--attributes",
        metavar="A,B",
        help="Numeric rows or columns of a matrix that are neither features nor samples.",
    ),
]
Dates = Annotated[
    Literal["dmy", "mdy"] | None,
    typer.Option(help="Day first or month first, for dates such as 01/02/2024."),
]
Prefix = Annotated[
    str, typer.Option(metavar="TEXT", help="Put this before sample names that are already taken.")
]
Verbatim = Annotated[
    bool,
    typer.Option(
        "--verbatim", help="In CSV and TSV, put no ' before text that looks like a formula."
    ),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of every random choice.")]
Jobs = Annotated[int | None, typer.Option(min=1, max=1024, help="Cores to use (default: all).")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the jobs on this Dask scheduler.")
]


def names(listed: str | None) -> list[str] | None:
    """An option's comma-separated names."""
    return None if listed is None else [name.strip() for name in listed.split(",") if name.strip()]


def output_path(warehouse: Warehouse, path: Path) -> Path:
    """A path to write results to, unless it would alter the warehouse."""
    target, owned = path.resolve(), ("runs", "catalog.duckdb")
    if any(target.is_relative_to(warehouse.root / name) for name in owned):
        raise UserError(f"{path} is part of the warehouse. Write somewhere else.")
    return path


@contextmanager
def reading() -> Iterator[Warehouse]:
    """The warehouse that -w names."""
    with _opened(create=False) as warehouse:
        yield warehouse


@contextmanager
def writing(*, create: bool = False) -> Iterator[Warehouse]:
    """As `reading`, and the command ends by saying what it wrote. Only ingests `create`.

    A command that refuses its input changes nothing: runs that it wrote on the way are removed.
    """
    with _opened(create=create) as warehouse:
        try:
            yield warehouse
        except UserError:
            from ..warehouse.maintenance import remove

            for run, is_new in reversed(warehouse.outcomes.items()):
                with suppress(UserError):  # another command has built on it meanwhile
                    if is_new:
                        remove(warehouse, run.name, cascade=False)
            raise
        for run, is_new in warehouse.outcomes.items():
            print(f"{'Wrote' if is_new else 'Reused'} run {run.name}: {_contents(warehouse, run)}.")
        if not warehouse.outcomes:
            print("Wrote nothing: the warehouse already holds all of this.")


@contextmanager
def _opened(*, create: bool) -> Iterator[Warehouse]:
    from ..warehouse.catalog import ensure_catalog
    from ..warehouse.store import Warehouse

    with closing(Warehouse(root.get(), command=command.get())) as warehouse:
        if warehouse.exists:
            ensure_catalog(warehouse)
        elif not create:
            raise UserError(
                f"There is no warehouse at {root.get()}. Name one with -w, or start one with "
                "`microprint ingest` or `microprint demo`."
            )
        yield warehouse


def _contents(warehouse: Warehouse, run: Run) -> str:
    query = (
        "SELECT table_name, row_count FROM run_tables WHERE table_name NOT LIKE 'run%' ORDER BY 1"
    )
    return ", ".join(f"{table} ({rows:,})" for table, rows in warehouse.rows(query, [run]))
