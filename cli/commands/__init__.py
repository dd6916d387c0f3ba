"""Typer commands. Heavy libraries are imported inside each command, to start fast."""
