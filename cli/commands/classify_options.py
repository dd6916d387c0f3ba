"""Options that the classifying commands share, declared once in groups."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import typer

from .. import session
from ..options import between


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


KernelName = Literal["linear", "polynomial", "rbf", "sigmoid"]
TransformName = Literal["none", "hellinger", "clr", "presence", "range", "standard"]
TRANSFORM_HELP = "clr is the centred log-ratio, range scales to 0…1, and standard to unit variance."

Transform = Annotated[
    Literal["auto", TransformName],
    typer.Option(help=f"Transform of the features: {TRANSFORM_HELP}"),
]
Kernel = Annotated[
    KernelName | None, typer.Option(help="The SVM's kernel (default: linear or rbf, as is better).")
]
Degree = Annotated[int | None, typer.Option(min=1, max=10, help="The polynomial kernel's degree.")]
Theta = Annotated[
    float, typer.Option(callback=between(-100, 100), help="The sigmoid kernel's offset.")
]
AverageBy = Annotated[
    str | None,
    typer.Option(metavar="A", help="Average the samples that share A, and classify them once."),
]


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    """Fields of `models.classify.question.Question`: what to predict, and what to hold out."""

    label: Annotated[str, typer.Option(metavar="A", help="The attribute to predict.")]
    group: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Samples that share these are held out together."),
    ] = None
    independent: Annotated[bool, _flag("--independent", "No sample replicates another.")] = False
    paired: Annotated[
        bool, _flag("--paired", "A group may hold several classes, even if few groups do.")
    ] = False
    where: session.Where = None
    features: Annotated[
        str | None,
        typer.Option(
            metavar="RUN",
            help="A feature run (default: build one), or for `train` a run that chose features.",
        ),
    ] = None
    missing: session.Missing = None
    relabel: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD,OLD=NEW", help="Merge or rename classes. May be repeated."),
    ] = None
    covariates: Annotated[
        str | None, typer.Option(metavar="A,B", help="Numeric attributes to add as features.")
    ] = None
    cv: Annotated[
        Literal["jackknife", "kfold"] | None,
        typer.Option(
            help="Hold out each group, or folds of groups (default: by the study's size)."
        ),
    ] = None
    folds: Annotated[int | None, typer.Option(min=2, help="Folds of kfold (default: 10).")] = None
    repeats: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Repeats of kfold (default: 1).")
    ] = None
    seed: session.Seed = 0


@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    """The other fields of `Question`, for commands that report a held-out accuracy."""

    average_by: AverageBy = None
    isolates: Annotated[
        bool, _flag("--isolates", "Each class is one isolate, so --average-by may be the label.")
    ] = False
    interval: Annotated[
        Literal["wilson", "paper"],
        typer.Option(help="Wilson's interval over groups, or E ± 2 sqrt(E(1 - E)/samples)."),
    ] = "wilson"


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Fields of `models.classify.recipe.Recipe`. What is left out is chosen inside each fold."""

    model: Annotated[
        Literal["auto", "svm", "knn", "lda", "forest"],
        typer.Option(help="The classifier; auto chooses among svm, knn and lda."),
    ] = "auto"
    transform: Transform = "auto"
    kernel: Kernel = None
    c: Annotated[
        float | None, typer.Option("--c", callback=between(1e-15, 1e15), help="The SVM's penalty.")
    ] = None
    gamma: Annotated[
        float | None, typer.Option(callback=between(1e-15, 1e15), help="The kernel's scale.")
    ] = None
    degree: Degree = None
    theta: Theta = 0.0
    k: Annotated[
        int | None, typer.Option("--k", min=1, max=1000, help="KNN's neighbours (default: 1).")
    ] = None
    shrinkage: Annotated[
        float | None, typer.Option(callback=between(1e-6, 1), help="LDA's shrinkage, up to 1.")
    ] = None
