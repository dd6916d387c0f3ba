"""`features`."""

from os.path import isfile
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..options import between
from ..session import Dataset, Missing, Name, Where, names, writing

app = typer.Typer()


def _number(text: str, *, least: float = 0, most: float = 1e12) -> Any:
    return typer.Option(callback=between(least, most), metavar="X", help=text)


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
    controls: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|A,B*", help="Arrays: more control probes to drop, by name or pattern."
        ),
    ] = None,
    keep_controls: Annotated[
        bool | None,
        typer.Option("--keep-controls", help="Arrays: keep what the files call controls."),
    ] = None,
    probe_sets: Annotated[
        Literal["same", "shared"] | None,
        typer.Option(help="Arrays: require the same probes (default), or use those all have."),
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="C", help="Arrays: use this one colour, as in 635.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Arrays: the reference in a sheet's Cy3 and Cy5."),
    ] = None,
    background: Annotated[
        Literal["ratio", "subtract", "none"] | None,
        typer.Option(help="Arrays: its use (default: ratio; subtract for two colours)."),
    ] = None,
    offset: Annotated[
        float | None,
        _number("Arrays: added before the logarithm (default: 0 ratio, 50 subtract, 1 none)."),
    ] = None,
    duplicates: Annotated[
        Literal["median", "mean"] | None,
        typer.Option(help="Arrays: the summary of a probe's spots (default: median)."),
    ] = None,
    max_masked: Annotated[
        float | None,
        _number("Arrays: leave out those with a greater share masked (default: 0.5).", most=1),
    ] = None,
    normalize: Annotated[
        Literal["quantile", "mean", "iqr", "loess", "none"] | None,
        typer.Option(help="Arrays: how they are made comparable (default: quantile)."),
    ] = None,
    template: Annotated[
        Literal["median", "mean"] | None,
        typer.Option(help="Arrays: the average at each rank of the template (default: median)."),
    ] = None,
    replicates_by: Annotated[
        str | None,
        typer.Option(metavar="A[,B]", help="Arrays: what replicates share, for array_quality."),
    ] = None,
    name: Name = None,
) -> None:
    """Turn a dataset's raw data into a feature table."""
    from ...transforms.features import build_features

    options = {k: v for k, v in context.params.items() if k not in ("dataset", "where", "name")}
    if controls:
        options["controls"] = _listed_probes(controls)
    with writing() as warehouse:
        build_features(warehouse, dataset, options=options, where=where, name=name)


def _listed_probes(given: str) -> list[str] | None:
    from ...warehouse.readers.probe_list import read_probe_list

    return read_probe_list(Path(given)) if isfile(given) else names(given)  # noqa: PTH113 (a long list is no path)
