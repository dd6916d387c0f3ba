"""Ecology commands."""

import typer

app = typer.Typer()
