"""`ingest intensities`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..session import Dataset, Dates, Descriptive, Files, Name, Prefix, SamplesIn, names, writing

ingest = typer.Typer()


@ingest.command()
def intensities(
    dataset: Dataset,
    files: Files,
    samples_in: SamplesIn = None,
    scale: Annotated[
        Literal["linear", "log"] | None,
        typer.Option(help="Whether a matrix holds logarithms, if its values do not show it."),
    ] = None,
    gal: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The array list that names the probes of these scans."),
    ] = None,
    probe_column: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The column that identifies probes (default: ID)."),
    ] = None,
    marker: Annotated[
        str, typer.Option(metavar="M", help="The design, if each sample is run on several.")
    ] = "array",
    descriptive: Descriptive = None,
    dates: Dates = None,
    prefix: Prefix = "",
    name: Name = None,
) -> None:
    """GenePix, Agilent and Spot files, tables of spots, GEO series and matrices."""
    from ...transforms.arrays.ingest import IntensityOptions, ingest_intensities

    options = IntensityOptions(
        marker=marker,
        samples_in=samples_in,
        scale=scale,
        probe_column=probe_column,
        descriptive=names(descriptive),
        dates=dates,
    )
    with writing(create=True) as warehouse:
        ingest_intensities(warehouse, dataset, files, options, gal=gal, prefix=prefix, name=name)
