"""`ingest tracks` and `ingest annotation`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..session import Dataset, Files, Name, Prefix, names, writing

ingest = typer.Typer()


@ingest.command()
def tracks(
    dataset: Dataset,
    files: Files,
    strand: Annotated[
        Literal["plus", "minus", "none"] | None,
        typer.Option(help="The strand of these files (default: as they or their names say)."),
    ] = None,
    sample: Annotated[
        str | None,
        typer.Option(metavar="S", help="The sample (default: the name, less its strand word)."),
    ] = None,
    role: Annotated[
        Literal["rna", "dna"] | None,
        typer.Option(help="dna for a genomic reference (default: dna for names such as DNA1)."),
    ] = None,
    design: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The .pos or .ndf of .pair files. May be repeated."),
    ] = None,
    dna: Annotated[
        str | None, typer.Option(metavar="A,B", help="The DNA columns of a probe table.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The arrays of a probe table, instead of all it has."),
    ] = None,
    condition: Annotated[
        str | None,
        typer.Option(metavar="C", help="Set the attribute `condition` of these samples."),
    ] = None,
    kind: Annotated[
        Literal["probes", "coverage"] | None,
        typer.Option(help="Array probes or depth of reads (default: as the rows' layout shows)."),
    ] = None,
    scale: Annotated[
        Literal["linear", "log"] | None,
        typer.Option(help="Whether values are log2 (default: as their range shows)."),
    ] = None,
    prefix: Prefix = "",
    name: Name = None,
) -> None:
    """Tiling arrays and RNA-seq coverage: .pair, probe tables, bigWig, bedGraph and wiggle."""
    from ...transforms.tracks.ingest import TrackOptions, ingest_tracks

    options = TrackOptions(
        strand=strand,
        sample=sample,
        role=role,
        dna=names(dna),
        columns=names(columns),
        condition=condition,
        kind=kind,
        scale=scale,
    )
    with writing(create=True) as warehouse:
        ingest_tracks(warehouse, dataset, files, options, design=design, prefix=prefix, name=name)


@ingest.command()
def annotation(
    dataset: Dataset,
    files: Files,
    circular: Annotated[
        bool, typer.Option("--circular", help="Every sequence is circular, whatever the file says.")
    ] = False,
    name: Name = None,
) -> None:
    """A genome's genes, as GFF3, GenBank, PTT or a table. It replaces an earlier annotation."""
    from ...transforms.tracks.ingest_annotation import write_annotation
    from ...warehouse.ingest import ingest_reference

    with writing(create=True) as warehouse:
        ingest_reference(
            warehouse,
            kind="ingest-annotation",
            dataset=dataset,
            paths=files,
            options={"circular": circular},
            fill=lambda draft: write_annotation(draft, files, circular=circular),
            name=name,
        )
