"""The `microprint` command: its subcommands, and errors without tracebacks."""

import gc
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ..warehouse.messages import UserError, note
from . import session
from .commands import (
    arrays,
    classify,
    demo,
    ecology,
    export,
    features,
    fingerprints,
    panels,
    profiles,
    query,
    report,
    runs,
    sheets,
    tracks,
    transcripts,
)

PLAIN = {"rich_markup_mode": None, "no_args_is_help": True}  # rich help is slow to import

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, **PLAIN)
ingest = typer.Typer(help="Read instrument files and sheets into a dataset.", **PLAIN)

app.add_typer(ingest, name="ingest")
for module in (profiles, arrays, tracks, sheets, fingerprints):
    ingest.add_typer(module.ingest)
for module in (
    *(demo, features, classify, panels, ecology, fingerprints, transcripts),
    *(query, runs, report, export),
):
    app.add_typer(module.app)


@app.callback()
def choose_warehouse(
    warehouse: Annotated[
        Path,
        typer.Option(
            "--warehouse",
            "-w",
            envvar="MICROPRINT_WAREHOUSE",
            metavar="DIR",
            help="The warehouse's folder. The first ingest creates it.",
        ),
    ] = Path("microprint-warehouse"),
) -> None:
    """A warehouse for microbial fingerprints: community profiles, arrays, clones and tracks."""
    session.root.set(warehouse)


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    session.command.set(shlex.join(["microprint", *arguments]))
    try:
        app(list(arguments), prog_name="microprint")
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        if (problem := _explain(error)) is None:
            raise
        note(f"Error: {problem}")
    return 1


def _explain(error: Exception) -> str | None:
    """What to tell the user, unless the error is a bug."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check the path, its permissions and free space."
    if isinstance(error, MemoryError):
        return "Out of memory. Work on fewer samples, or on a larger machine."
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object!r} is not valid text in this locale. Rename it, or use UTF-8."
    duckdb = sys.modules.get("duckdb")
    if duckdb and isinstance(error, duckdb.OutOfMemoryException):
        return "A query ran out of memory. Raise its limit, as in MICROPRINT_MEMORY=8GB."
    if duckdb and isinstance(error, duckdb.IOException | duckdb.InvalidInputException):
        return f"{error}\n`microprint check` finds damaged runs."
    return None


def main() -> None:
    gc.set_threshold(1_000_000)  # imports make many objects and little garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # pyright: ignore
    status = run(sys.argv[1:])
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    # All is on disk. Unloading the libraries is slow, and Arrow's threads can abort during it.
    os._exit(status)
