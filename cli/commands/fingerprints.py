"""Clone fingerprint commands."""

import typer

app = typer.Typer()
ingest = typer.Typer()
