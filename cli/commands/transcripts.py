"""The transcripts command."""

import typer

app = typer.Typer()
