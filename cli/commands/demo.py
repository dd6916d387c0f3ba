"""`demo`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="Where the simulated files and reports go.")
    ] = Path("microprint-demo"),
    only: Annotated[
        Literal["profiles", "arrays", "fingerprints", "transcripts"] | None,
        typer.Option(help="Run just one analysis."),
    ] = None,
    files_only: Annotated[
        bool, typer.Option("--files-only", help="Write the simulated files, and stop.")
    ] = False,
) -> None:
    """Run all four analyses on simulated instrument files."""
    from ..demo.tour import PARTS, tour

    raise typer.Exit(tour(folder, [only] if only else PARTS, files_only=files_only))
