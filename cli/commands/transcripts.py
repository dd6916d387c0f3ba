"""The transcripts command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ...warehouse.messages import UserError, count
from ..options import between
from ..session import Dataset, Jobs, Name, Scheduler, Seed, Where, writing
from ..terminal import print_table

if TYPE_CHECKING:
    from ...warehouse.store import Run, Warehouse

app = typer.Typer()

SwapStrands = Annotated[
    bool, typer.Option("--swap-strands", help="Read plus as minus and minus as plus.")
]
Model = Annotated[
    str | None, typer.Option(metavar="RUN", help="Label with that run's model, and train none.")
]
Paper = Annotated[
    bool,
    typer.Option("--paper", help="The paper's features and training, without the second stage."),
]
SecondStage = Annotated[
    bool | None,
    typer.Option(
        help="Split expressed stretches and refine their ends (default: yes, except with --paper).",
        show_default=False,
    ),
]
Bandwidth = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=10_000,
        metavar="BASES",
        help="The SD of the smoothing kernel (default: four probe spacings).",
    ),
]
Cost = Annotated[
    float | None,
    typer.Option("--c", callback=between(1e-3, 1e6), help="The HM-SVM's penalty (default: 170)."),
]
Folds = Annotated[
    int | None, typer.Option(min=2, help="Folds that screen the training regions (default: 10).")
]
LeaveOneOut = Annotated[
    bool, typer.Option("--leave-one-out", help="Screen with one refit for each region: slow.")
]


@app.command()
def transcripts(
    dataset: Dataset,
    swap_strands: SwapStrands = False,
    where: Where = None,
    model: Model = None,
    paper: Paper = False,
    second_stage: SecondStage = None,
    bandwidth: Bandwidth = None,
    c: Cost = None,
    folds: Folds = None,
    leave_one_out: LeaveOneOut = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    name: Name = None,
) -> None:
    """Find transcripts in tiling arrays or RNA-seq coverage, and type them by the annotation."""
    from ...models.jobs import workers
    from ...models.transcripts.analysis import Recipe, find_transcripts

    if folds and leave_one_out:
        raise UserError("Give --folds or --leave-one-out, not both.")
    if model and (paper or c or folds or leave_one_out):
        raise UserError(
            "--model trains nothing: leave out --paper, --c, --folds and --leave-one-out."
        )
    recipe = Recipe(
        where=where,
        swap_strands=swap_strands,
        model=model,
        paper=paper,
        second_stage=not paper if second_stage is None else second_stage,
        bandwidth=bandwidth,
        c=c or Recipe.c,
        folds=0 if leave_one_out else folds or Recipe.folds,
    )
    with writing() as warehouse, workers(jobs=jobs, scheduler=scheduler):
        _summarize(warehouse, find_transcripts(warehouse, dataset, recipe, seed=seed, name=name))


def _summarize(warehouse: "Warehouse", run: "Run") -> None:
    query = """
        SELECT type, count(*), sum(genes)::BIGINT, median(end_pos - start_pos + 1)::BIGINT
        FROM transcripts GROUP BY type ORDER BY count(*) DESC, type
    """
    types = warehouse.rows(query, [run])
    figures = dict(warehouse.rows("SELECT metric, value FROM metrics", [run]))
    found, genes = (sum(row[column] for row in types) for column in (1, 2))
    print(
        f"Found {count(found, 'transcript')} with {count(genes, 'gene')}; "
        f"{figures['expressed_share']:.0%} of the probes are expressed.\n"
    )
    print_table(["type", "transcripts", "genes", "median length"], types)
    print()
    query = """
        SELECT stage, positive_mean, background_mean, sd, snr FROM stage_snr
        ORDER BY list_position(['raw', 'normalized', 'smoothed'], stage)
    """
    if stages := warehouse.rows(query, [run]):
        print_table(["stage", "expressed", "background", "SD", "SNR"], stages, digits=3)
        query = "SELECT count(*) FILTER (kept), count(*) FROM training_regions"
        ((kept, regions),) = warehouse.rows(query, [run])
        print(f"\nTrained on {kept:,} of {count(regions, 'region')} from the annotation.")
    if figures["leak_rate"] >= 0.001:
        print(f"About {figures['leak_rate']:.1%} of the signal leaks to the other strand.")
