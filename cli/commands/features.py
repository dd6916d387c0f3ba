"""`features`."""

from typing import Annotated, Any, Literal

import typer

from ..session import Dataset, Missing, Name, Where, writing

app = typer.Typer()


def _number(text: str, *, least: float = 0, most: float = 1e12) -> Any:
    return typer.Option(min=least, max=most, metavar="X", help=text)


@app.command()
def features(
    context: typer.Context,
    dataset: Dataset,
    where: Where = None,
    sample_by: Annotated[
        str | None,
        typer.Option(metavar="A[,B]", help="Join the files of a specimen, by these attributes."),
    ] = None,
    marker_by: Annotated[
        str | None, typer.Option(metavar="A", help="The attribute that names each file's marker.")
    ] = None,
    markers: Annotated[
        str | None, typer.Option(metavar="M[,N]", help="Use only these markers.")
    ] = None,
    missing: Missing = None,
    min_size: Annotated[
        float | None, _number("Profiles: smallest size in bases (default: 50 for peaks).")
    ] = None,
    max_size: Annotated[float | None, _number("Profiles: largest size in bases.")] = None,
    min_height: Annotated[float | None, _number("Profiles: lowest peak height.")] = None,
    min_share: Annotated[
        float | None, _number("Profiles: lowest share of a profile, from 0 to 1.", most=1)
    ] = None,
    abdo: Annotated[
        float | None, _number("Profiles: Abdo's noise filter, at this many sigmas (usually 3).")
    ] = None,
    min_total: Annotated[
        float | None, _number("Profiles: leave out samples with less total signal.")
    ] = None,
    signal: Annotated[
        Literal["height", "area"] | None,
        typer.Option(help="Profiles: the measure of a peak (default: height)."),
    ] = None,
    binning: Annotated[
        Literal["cluster", "round", "window"] | None,
        typer.Option(help="Profiles: how sizes become bins (default: cluster)."),
    ] = None,
    bin_width: Annotated[
        float | None,
        _number("Profiles: widest bin in bases (default: 2; 1 for round).", least=0.05, most=100),
    ] = None,
    shift: Annotated[
        float | None, _number("Profiles: step between window offsets (default: 0.1).", least=0.01)
    ] = None,
    name: Name = None,
) -> None:
    """Turn a dataset's raw data into a feature table."""
    from ...transforms.features import build_features

    options = {k: v for k, v in context.params.items() if k not in ("dataset", "where", "name")}
    with writing() as warehouse:
        build_features(warehouse, dataset, options=options, where=where, name=name)
