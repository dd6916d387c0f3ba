"""`report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ...warehouse.messages import UserError, count
from ..session import RunName, output_path, reading

app = typer.Typer()


@app.command()
def report(
    name: RunName,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The HTML file (default: RUN.html)."),
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure in this folder.")
    ] = None,
    extension: Annotated[
        Literal["svg", "pdf", "png"] | None,
        typer.Option("--format", help="The format of --figures (default: svg)."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="A", help="Features, ecology, trees: mark samples by this attribute."),
    ] = None,
    replicates_by: Annotated[
        str | None,
        typer.Option(
            metavar="A[,B]",
            help="Features of profiles: what replicates share (default: the last --group).",
        ),
    ] = None,
    region: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLACE",
            help="Transcripts: SEQUENCE:START-END, a gene or a transcript to draw; repeatable.",
        ),
    ] = None,
) -> None:
    """Write a run's results, figures, methods and lineage as one HTML file that opens offline."""
    from ..reports.page import View
    from ..reports.render import compose, save_figures, write_report

    if extension and not figures:
        raise UserError("--format is the format of saved figures. Add --figures DIR.")
    if output and output.suffix.lower() in (".svg", ".pdf", ".png"):
        raise UserError("--output is an HTML page. For figures, give --figures DIR and --format.")
    with reading() as warehouse:
        run = warehouse.run(name)
        path = output_path(warehouse, output or Path(f"{run.name}.html"))
        folder = figures and output_path(warehouse, figures)
        view = View(by=by, replicates_by=replicates_by, region=tuple(region or ()))
        page = compose(warehouse, run, view)
    write_report(page, path)
    print(f"{page.answer}\nWrote {path}.")
    if folder:
        saved = save_figures(page, folder, extension or "svg")
        print(f"Wrote {count(len(saved), 'figure')} to {folder}.")
