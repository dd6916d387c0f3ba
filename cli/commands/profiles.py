"""`ingest profiles`."""

from typing import Annotated

import typer

from ..session import Dataset, Dates, Descriptive, Files, Name, Prefix, SamplesIn, names, writing

ingest = typer.Typer()


@ingest.command()
def profiles(
    dataset: Dataset,
    files: Files,
    marker: Annotated[
        str | None,
        typer.Option(metavar="M", help="The region or enzyme in these files (default: the dye)."),
    ] = None,
    dyes: Annotated[
        str | None, typer.Option(metavar="B[,G]", help="Keep only the peaks of these dyes.")
    ] = None,
    ladder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|SIZES",
            help="The size standard of raw traces, such as GS500(-250) or 50,100,150,200,250 "
            "(default: the one that the file names).",
        ),
    ] = None,
    sample_columns: Annotated[
        str | None,
        typer.Option(metavar="A[,B]", help="The columns of a peak table that together name a run."),
    ] = None,
    samples_in: SamplesIn = None,
    descriptive: Descriptive = None,
    dates: Dates = None,
    prefix: Prefix = "",
    name: Name = None,
) -> None:
    """Raw .fsa traces, peak tables, binned profiles and OTU tables."""
    from ...transforms.profiles.ingest import ProfileOptions, ingest_profiles

    options = ProfileOptions(
        marker=marker,
        samples_in=samples_in,
        descriptive=names(descriptive),
        dates=dates,
        dyes=names(dyes),
        ladder=ladder,
        sample_columns=names(sample_columns),
    )
    with writing(create=True) as warehouse:
        ingest_profiles(warehouse, dataset, files, options, prefix=prefix, name=name)
