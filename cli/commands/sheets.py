"""`ingest samples`."""

from pathlib import Path
from typing import Annotated

import typer

from ...warehouse.messages import UserError
from ..session import Dataset, Dates, Name, writing

ingest = typer.Typer()


@ingest.command()
def samples(
    dataset: Dataset,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A sample sheet.")] = None,
    key: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN[=ATTRIBUTE]",
            help="The column to join on (default: the first). It holds sample names, or values "
            "of the attribute of that name.",
        ),
    ] = None,
    from_names: Annotated[
        str | None,
        typer.Option(metavar="REGEX", help="Make attributes of the named groups in sample names."),
    ] = None,
    dates: Dates = None,
    name: Name = None,
) -> None:
    """Attributes of samples, from a sheet or from their names."""
    from ...warehouse.sheets import ingest_samples

    if not file and not from_names:
        raise UserError("Give a sample sheet, or --from-names REGEX, or both.")
    with writing() as warehouse:
        ingest_samples(
            warehouse, dataset, file, key=key, from_names=from_names, dates=dates, name=name
        )
