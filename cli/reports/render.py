"""Chooses a run's report, and writes it as one HTML file."""

from functools import cache
from importlib import import_module
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...warehouse.messages import UserError
from ...warehouse.store import Run, Warehouse
from .methods import methods
from .page import Page, View, sql

# Kind of run: the module and function that fill its page. Any other kind is shown as an ingest.
REPORTS = {
    "features": ("features", "features"),
    "ecology": ("ecology", "ecology"),
    "train": ("classification", "train"),
    "predict": ("predictions", "predict"),
    "tune": ("searches", "tune"),
    "compare-markers": ("searches", "compare_markers"),
    "rank-features": ("panels", "rank_features"),
    "ablate": ("panels", "ablate"),
    "compare-replicates": ("panels", "compare_replicates"),
    "sensitivity": ("panels", "sensitivity"),
    "call": ("calls", "call"),
    "compare-calls": ("calls", "compare_calls"),
    "cluster": ("trees", "cluster"),
    "compare-trees": ("trees", "compare_trees"),
    "transcripts": ("transcripts", "transcripts"),
}
OPTION_KINDS = {
    "by": ("features", "ecology", "cluster"),
    "replicates_by": ("features",),
    "region": ("transcripts",),
}


def compose(warehouse: Warehouse, run: Run, view: View) -> Page:
    """A run's report: its answer, the evidence, its methods and its lineage."""
    for option, kinds in OPTION_KINDS.items():
        if getattr(view, option) and run.kind not in kinds:
            raise UserError(
                f"--{option.replace('_', '-')} is for runs of {', '.join(kinds)}, and "
                f"{run.name!r} is of kind {run.kind}. Leave it out."
            )
    page = Page(warehouse, run, view)
    module, function = REPORTS.get(run.kind, ("ingests", "ingest"))
    getattr(import_module(f".{module}", __package__), function)(page)
    page.section("Methods", methods(page))
    page.table("Parameters of this run", sql("parameters"))
    page.section("Lineage")
    names = [each.name for each in page.lineage]
    page.table("This run, then the runs that it was built from", sql("lineage"), runs=names)
    page.table("The files that they read", sql("files"), runs=names)
    return page


def write_report(page: Page, path: Path) -> None:
    _write("report.html", path, page=page)


def write_index(parts: dict[str, dict[str, Page]], path: Path) -> None:
    """List reports under headings. Each is given by its address, relative to `path`."""
    _write("index.html", path, parts=parts)


def save_figures(page: Page, folder: Path, extension: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    plots = [plot for section in page.sections for plot in section.plots]
    paths = [folder / f"{page.run.name}-{plot.name}.{extension}" for plot in plots]
    for plot, path in zip(plots, paths, strict=True):
        plot.save(path)
    return paths


def _write(template: str, path: Path, **values: object) -> None:
    text = _templates().get_template(template).render(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
