"""`sql` and `schema`."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...warehouse.messages import UserError, note, some
from ..session import Verbatim, output_path, reading
from ..terminal import print_table

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

app = typer.Typer()

SHOWN_ROWS = 1000
_BY_ENDING = {".csv": "csv", ".json": "json", ".parquet": "parquet"}


@app.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="One SELECT, in DuckDB's SQL.")],
    output_format: Annotated[
        Literal["table", "csv", "json", "parquet"] | None,
        typer.Option(
            "--format",
            help=f"Default: as --output ends, or a table of {SHOWN_ROWS:,} rows at most.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here instead of to stdout.")
    ] = None,
    verbatim: Verbatim = False,
) -> None:
    """Query the warehouse's tables and views. It cannot be changed from here."""
    import duckdb

    if output and output.is_dir():
        raise UserError(f"--output {output} is a folder. Name a file.")
    chosen = output_format or _BY_ENDING.get(output.suffix.lower() if output else "", "table")
    with reading() as warehouse, tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "result")
        try:
            selection = warehouse.engine.select_only(query)
            warehouse.fetch(lambda rows: _save(rows, result, chosen, verbatim), selection, None)
        except (duckdb.IOException, duckdb.OutOfMemoryException):
            raise
        except duckdb.Error as error:
            raise UserError(f"{error}\n`microprint schema` lists the tables and columns.") from None
        if output:
            shutil.move(result, output_path(warehouse, output))
            note(f"Wrote {output}.")
        elif chosen != "parquet":
            with result.open(encoding="utf-8", newline="") as text:
                shutil.copyfileobj(text, sys.stdout)
        elif sys.stdout.isatty():
            raise UserError("Parquet is not text. Add --output FILE.")
        else:
            with result.open("rb") as content:
                shutil.copyfileobj(content, sys.stdout.buffer)


def _save(relation: DuckDBPyRelation, path: Path, output_format: str, verbatim: bool) -> None:
    from ...warehouse.writers.text_tables import write_csv, write_json

    if output_format == "parquet":
        relation.to_parquet(str(path))
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if output_format == "csv":
            write_csv(file, relation.columns, relation.iter_rows(), verbatim=verbatim)
        elif output_format == "json":
            write_json(file, relation.columns, relation.iter_rows())
        else:
            rows = relation.limit(SHOWN_ROWS + 1).fetchall()
            print_table(relation.columns, rows[:SHOWN_ROWS], digits=6, file=file)
            if len(rows) > SHOWN_ROWS:
                note(f"These are the first {SHOWN_ROWS:,} rows. --format csv gives them all.")


@app.command()
def schema(
    table: Annotated[
        str | None, typer.Argument(metavar="[TABLE]", help="Describe only this table or view.")
    ] = None,
) -> None:
    """Describe the tables and views: what a row is, the keys and the columns."""
    from ...schema.definitions import tables, views
    from ...schema.reference import describe

    known = [*tables(), *views()]
    if table is not None and table not in known:
        raise UserError(f"There is no table or view {table!r}. There are: {some(known, most=200)}.")
    print(describe([table] if table else known), end="")
