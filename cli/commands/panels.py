"""Commands that ask what accuracy depends on: features, preprocessing, replicates, attributes."""

from typing import Annotated, Literal

import typer

from .. import session
from ..options import WorkerOptions, between, with_groups
from . import panels_output as output
from .classify_options import (
    ModelOptions,
    ScoringOptions,
    StudyOptions,
)

app = typer.Typer()


@app.command("rank-features")
@with_groups
def rank_features(
    dataset: session.Dataset,
    study: StudyOptions,
    scoring: ScoringOptions,
    pool: WorkerOptions,
    accuracy: Annotated[
        float | None,
        typer.Option(
            callback=between(0.001, 1),
            help="The accuracy that the panel must keep, up to 1 (default: as good as the best).",
        ),
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=1, help="The panel's size, instead of --accuracy.")
    ] = None,
    step: Annotated[
        float,
        typer.Option(
            callback=between(0, 0.9), help="Share of features dropped a round; 0 drops one."
        ),
    ] = 0.1,
    transform: Annotated[
        Literal["none", "hellinger", "presence", "range", "standard"] | None,
        typer.Option(help="Transform of the features (default: hellinger; for arrays, none)."),
    ] = None,
    c: Annotated[
        float | None,
        typer.Option(
            "--c",
            callback=between(1e-15, 1e15),
            help="The linear SVM's penalty (default: scaled to the features left).",
        ),
    ] = None,
    name: session.Name = None,
) -> None:
    """Rank features by recursive elimination, and find the smallest panel that keeps accuracy."""
    from ...models.classify.question import Question
    from ...models.classify.runs.ranking import rank_features
    from ...models.jobs import workers

    question = Question(**vars(study), **vars(scoring))
    with session.writing() as warehouse, workers(**vars(pool)):
        run = rank_features(
            warehouse, dataset, question, accuracy=accuracy, size=size, step=step,
            transform=transform, c=c, name=name,
        )  # fmt: skip
        output.print_ranking(warehouse, run)


@app.command()
@with_groups
def ablate(
    dataset: session.Dataset,
    study: StudyOptions,
    scoring: ScoringOptions,
    recipe: ModelOptions,
    pool: WorkerOptions,
    normalize: Annotated[
        str | None,
        typer.Option(
            metavar="M,N",
            help="Of none, quantile, mean, iqr and loess (default: none, and the features' own).",
        ),
    ] = None,
    name: session.Name = None,
) -> None:
    """Measure accuracy on arrays with and without normalization and averaging."""
    from ...models.classify.question import Question
    from ...models.classify.recipe import Recipe
    from ...models.classify.runs.ablation import ablate
    from ...models.jobs import workers

    question, asked = Question(**vars(study), **vars(scoring)), Recipe(**vars(recipe))
    with session.writing() as warehouse, workers(**vars(pool)):
        methods = session.names(normalize)
        run = ablate(warehouse, dataset, question, asked, normalizations=methods, name=name)
        output.print_ablation(warehouse, run)


@app.command("compare-replicates")
@with_groups
def compare_replicates(
    dataset: session.Dataset,
    study: StudyOptions,
    scoring: ScoringOptions,
    recipe: ModelOptions,
    pool: WorkerOptions,
    draws: Annotated[
        int, typer.Option(min=1, max=1000, help="Random libraries of each size, in place of folds.")
    ] = 10,
    name: session.Name = None,
) -> None:
    """Measure accuracy by number of library replicates, and of test replicates averaged."""
    from ...models.classify.question import Question
    from ...models.classify.recipe import Recipe
    from ...models.classify.runs.replication import compare_replicates
    from ...models.jobs import workers

    question, asked = Question(**vars(study), **vars(scoring)), Recipe(**vars(recipe))
    with session.writing() as warehouse, workers(**vars(pool)):
        run = compare_replicates(warehouse, dataset, question, asked, draws=draws, name=name)
        output.print_replicates(warehouse, run)


@app.command()
def sensitivity(
    model_run: Annotated[str, typer.Argument(metavar="MODEL_RUN", help="A run of `train`.")],
    against: Annotated[
        str, typer.Option(metavar="A,B", help="Numeric attributes, such as the amount of DNA.")
    ],
    name: session.Name = None,
) -> None:
    """Correlate each class's held-out sensitivity with numeric attributes."""
    from ...models.classify.runs.sensitivity import sensitivity

    with session.writing() as warehouse:
        run = sensitivity(warehouse, model_run, session.names(against) or [], name=name)
        output.print_sensitivity(warehouse, run)
