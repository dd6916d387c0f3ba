"""Classification commands."""

from typing import Annotated

import typer

from .. import session
from ..options import WorkerOptions, with_groups
from . import classify_options as options
from . import classify_output as output
from .classify_options import ModelOptions, ScoringOptions, StudyOptions

app = typer.Typer()

Steps = Annotated[
    str | None,
    typer.Option(metavar="LO:HI:STEP", help="Score this range, instead of the three stages."),
]


@app.command()
@with_groups
def train(
    dataset: session.Dataset,
    study: StudyOptions,
    scoring: ScoringOptions,
    recipe: ModelOptions,
    pool: WorkerOptions,
    permutations: Annotated[
        int,
        typer.Option(min=0, max=10_000, help="Repeat it all on this many shuffles of the labels."),
    ] = 0,
    name: session.Name = None,
) -> None:
    """Measure how well an attribute can be predicted, and store a model that predicts it."""
    from ...models.classify.question import Question
    from ...models.classify.recipe import Recipe
    from ...models.classify.runs.train import train
    from ...models.jobs import workers

    question = Question(**vars(study), **vars(scoring))
    asked = Recipe(**vars(recipe))
    with session.writing() as warehouse, workers(**vars(pool)):
        run = train(warehouse, dataset, question, asked, permutations=permutations, name=name)
        output.print_training(warehouse, run)


@app.command()
def predict(
    model_run: Annotated[str, typer.Argument(metavar="MODEL_RUN", help="A run of `train`.")],
    dataset: session.Dataset,
    where: session.Where = None,
    average_by: options.AverageBy = None,
    missing: session.Missing = None,
    name: session.Name = None,
) -> None:
    """Label samples with a stored model, or say that they are unlike its library."""
    from ...models.classify.runs.predict import predict

    with session.writing() as warehouse:
        run = predict(
            warehouse, model_run, dataset, where=where, average_by=average_by, missing=missing,
            name=name,
        )  # fmt: skip
        output.print_predictions(warehouse, run)


@app.command()
@with_groups
def tune(
    dataset: session.Dataset,
    study: StudyOptions,
    pool: WorkerOptions,
    transform: Annotated[options.TransformName, typer.Option(help=options.TRANSFORM_HELP)] = "none",
    kernel: Annotated[options.KernelName, typer.Option(help="The SVM's kernel.")] = "rbf",
    degree: options.Degree = None,
    theta: options.Theta = 0.0,
    log2c: Steps = None,
    log2gamma: Steps = None,
    name: session.Name = None,
) -> None:
    """Map an SVM's score over C and gamma. The peak is optimistic: `train` gives the accuracy."""
    from ...models.classify.question import Question
    from ...models.classify.recipe import Recipe
    from ...models.classify.runs.tune import tune
    from ...models.jobs import workers

    question = Question(**vars(study))
    recipe = Recipe("svm", transform, kernel, degree=degree, theta=theta)
    with session.writing() as warehouse, workers(**vars(pool)):
        run = tune(
            warehouse, dataset, question, recipe, log2c=log2c, log2gamma=log2gamma, name=name
        )
        output.print_landscape(warehouse, run)


@app.command("compare-markers")
@with_groups
def compare_markers(
    dataset: session.Dataset,
    study: StudyOptions,
    scoring: ScoringOptions,
    pool: WorkerOptions,
    models: Annotated[
        str, typer.Option("--models", "--model", metavar="M,N", help="Of knn, svm, lda and auto.")
    ] = "knn,svm",
    transform: options.Transform = "auto",
    kernel: options.Kernel = None,
    largest: Annotated[
        int | None, typer.Option(min=1, help="Most markers in a combination (default: all).")
    ] = None,
    name: session.Name = None,
) -> None:
    """Score every combination of markers, and find the smallest that is as good as the best."""
    from ...models.classify.question import Question
    from ...models.classify.runs.comparison import compare_markers
    from ...models.jobs import workers

    question = Question(**vars(study), **vars(scoring))
    with session.writing() as warehouse, workers(**vars(pool)):
        run = compare_markers(
            warehouse, dataset, question, models=session.names(models) or [], transform=transform,
            kernel=kernel, largest=largest, name=name,
        )  # fmt: skip
        output.print_comparison(warehouse, run)
