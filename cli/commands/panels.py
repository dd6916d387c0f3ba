"""Probe panels and the array protocol."""

import typer

app = typer.Typer()
