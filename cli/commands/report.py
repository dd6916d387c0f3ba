"""The report command."""

import typer

app = typer.Typer()
