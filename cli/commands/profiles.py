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
    samples_in: SamplesIn = None,
    descriptive: Descriptive = None,
    dates: Dates = None,
    prefix: Prefix = "",
    name: Name = None,
) -> None:
    """Peak tables, binned profiles and OTU tables."""
    from dataclasses import asdict

    from ...transforms.profiles.ingest import ProfileOptions, read_profiles
    from ...warehouse.ingest import ingest_data

    options = ProfileOptions(
        marker=marker, samples_in=samples_in, descriptive=names(descriptive), dates=dates
    )
    with writing(create=True) as warehouse:
        ingest_data(
            warehouse,
            kind="ingest-profiles",
            dataset=dataset,
            paths=files,
            options=asdict(options),
            read=lambda path: read_profiles(path, options),
            prefix=prefix,
            name=name,
        )
