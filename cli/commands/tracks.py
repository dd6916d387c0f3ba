"""Track ingest commands."""

import typer

ingest = typer.Typer()
