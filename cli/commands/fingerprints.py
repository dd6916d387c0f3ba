"""Clone fingerprint commands: `call`, `cluster`, their comparisons, and their ingests."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...models.fingerprints.call_options import BoxCox, CallOptions, Method, Priors
from ...warehouse.messages import UserError
from ..options import WorkerOptions, with_groups
from ..session import Dataset, File, Name, Seed, writing

app = typer.Typer()
ingest = typer.Typer()


@dataclass(frozen=True, kw_only=True)
class Calling:
    """The `CallOptions` that all methods share."""

    min_probability: Annotated[
        float, typer.Option(min=0.5, max=1, help="Leave as N the calls that are less probable.")
    ] = CallOptions.min_probability
    priors: Annotated[
        Priors, typer.Option(help="Prior odds of 1: as among the probe's controls, or even.")
    ] = CallOptions.priors
    box_cox: Annotated[
        BoxCox, typer.Option(help="Normal method: fit λ with a mean for each class, or with one.")
    ] = CallOptions.box_cox
    monotone: Annotated[
        bool, typer.Option(help="Never call a brighter spot 0 where a fainter one is called 1.")
    ] = CallOptions.monotone
    min_controls: Annotated[
        int, typer.Option(min=1, help="Controls that a probe needs in each class, or it is N.")
    ] = CallOptions.min_controls
    max_p: Annotated[
        float,
        typer.Option(
            min=0,
            max=1,
            help="A probe whose classes overlap is N unless a rank test finds its positive "
            "controls brighter at this level.",
        ),
    ] = CallOptions.max_p
    min_leaf: Annotated[
        int, typer.Option(min=1, max=10**6, help="Tree method: fewest controls in a leaf.")
    ] = CallOptions.min_leaf
    min_gain: Annotated[
        float,
        typer.Option(min=0, max=1, help="Tree method: share of deviance a split must remove."),
    ] = CallOptions.min_gain


Unrooted = Annotated[bool, typer.Option("--unrooted", help="Ignore where the trees are rooted.")]
TREE_SOURCE = "A run of `cluster`, or a Newick or NEXUS file."


@ingest.command()
def controls(dataset: Dataset, file: File, name: Name = None) -> None:
    """Which probes match the control clones: a 0/1 matrix, clones in rows."""
    from ...warehouse.clones import ingest_controls

    with writing(create=True) as warehouse:
        ingest_controls(warehouse, dataset, file, name)


@ingest.command()
def sequences(dataset: Dataset, file: File, name: Name = None) -> None:
    """Sequences of control clones and references, with taxonomy: FASTA or a table."""
    from ...warehouse.clones import ingest_sequences

    with writing(create=True) as warehouse:
        ingest_sequences(warehouse, dataset, file, name)


@ingest.command()
def probes(dataset: Dataset, file: File, name: Name = None) -> None:
    """Sequences of the oligonucleotide probes: FASTA or a table."""
    from ...warehouse.clones import ingest_probes

    with writing(create=True) as warehouse:
        ingest_probes(warehouse, dataset, file, name)


@app.command()
@with_groups
def call(
    dataset: Dataset,
    method: Annotated[
        Method, typer.Option(help="How controls decide a call.")
    ] = CallOptions.method,
    *,
    calling: Calling,
    pool: WorkerOptions,
    name: Name = None,
) -> None:
    """Turn clones' intensities into fingerprints of 0, 1 and N."""
    from ...models.fingerprints import call_run
    from ...models.jobs import workers
    from .fingerprints_output import print_calls

    with writing() as warehouse, workers(**vars(pool)):
        options = CallOptions(method=method, **vars(calling))
        print_calls(warehouse, call_run.call(warehouse, dataset, options, name=name))


@app.command()
@with_groups
def compare_calls(
    dataset: Dataset,
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A 0/1 matrix for more clones. It only scores the calls."
        ),
    ] = None,
    unrooted: Unrooted = False,
    *,
    calling: Calling,
    seed: Seed = 0,
    pool: WorkerOptions,
    name: Name = None,
) -> None:
    """Score all six calling methods, and say which to use."""
    from ...models.fingerprints import compare_calls_run
    from ...models.jobs import workers
    from .fingerprints_output import print_method_scores

    with writing() as warehouse, workers(**vars(pool)):
        options = CallOptions(**vars(calling))
        run = compare_calls_run.compare_calls(
            warehouse, dataset, options, truth=truth, rooted=not unrooted, seed=seed, name=name
        )
        print_method_scores(warehouse, run)


@app.command()
def cluster(
    source: Annotated[
        str,
        typer.Argument(
            metavar="RUN", help="A run of `call`; or, for samples, of `ecology` or `features`."
        ),
    ],
    distance: Annotated[
        Literal["bray-curtis", "jaccard", "hellinger"] | None,
        typer.Option(help="Samples: the distance between profiles (default: bray-curtis)."),
    ] = None,
    cut: Annotated[
        float,
        typer.Option(
            min=0, max=1000, help="Groups are the clusters joined at up to this distance."
        ),
    ] = 0.1,
    library: Annotated[
        str | None,
        typer.Option(metavar="A", help="Count groups by this attribute (default: `library`)."),
    ] = None,
    references: Annotated[
        bool, typer.Option(help="Add the dataset's reference sequences, and name the clones.")
    ] = True,
    min_support: Annotated[
        float,
        typer.Option(
            min=0.5, max=1, help="Name a clone at the lowest rank with more support than this."
        ),
    ] = 0.6,
    max_distance: Annotated[
        float, typer.Option(min=0, max=1, help="Name no clone after references farther than this.")
    ] = 0.25,
    name: Name = None,
) -> None:
    """Build a UPGMA tree of clones' fingerprints or samples' profiles, and group its leaves."""
    from ...models.ecology.sample_tree import cluster_samples
    from ...models.fingerprints import cluster_run
    from .fingerprints_output import print_clusters

    with writing() as warehouse:
        given = warehouse.run(source, "call", "ecology", "features")
        if given.kind != "call":
            column = (distance or "bray-curtis").replace("-", "_")
            run = cluster_samples(
                warehouse, given, distance=column, cut=cut, library=library, name=name
            )
        elif distance:
            raise UserError("--distance is for samples' profiles. Leave it out for a run of calls.")
        else:
            run = cluster_run.cluster(
                warehouse,
                given,
                cut=cut,
                library=library,
                references=references,
                min_support=min_support,
                max_distance=max_distance,
                name=name,
            )
        print_clusters(warehouse, run)


@app.command()
def compare_trees(
    first: Annotated[str, typer.Argument(metavar="A", help=TREE_SOURCE)],
    second: Annotated[str, typer.Argument(metavar="B", help=TREE_SOURCE)],
    unrooted: Unrooted = False,
    shared: Annotated[
        bool, typer.Option("--shared", help="Compare only the leaves that both trees have.")
    ] = False,
    collapse: Annotated[
        bool, typer.Option(help="Collapse branches of length zero, whose order is arbitrary.")
    ] = True,
    name: Name = None,
) -> None:
    """Measure how far two trees agree: agree, symdiff, agd1 and AgD."""
    from ...models.fingerprints import compare_trees_run
    from .fingerprints_output import print_agreement

    with writing(create=True) as warehouse:
        run = compare_trees_run.compare_trees(
            warehouse,
            first,
            second,
            rooted=not unrooted,
            shared=shared,
            collapse=collapse,
            name=name,
        )
        print_agreement(warehouse, run)
