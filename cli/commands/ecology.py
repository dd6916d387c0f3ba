"""`ecology`."""

from typing import Annotated

import typer

from ...warehouse.messages import UserError, note
from ..session import Dataset, Jobs, Name, Where, writing
from ..terminal import print_table

app = typer.Typer()

DIVERSITY = """
    SELECT marker, count(*) AS samples, median(richness) AS richness, median(shannon) AS shannon,
        median(simpson) AS simpson, median(evenness) AS evenness
    FROM diversity GROUP BY marker ORDER BY marker
"""
AXES = """
    SELECT distance, max(share) FILTER (axis = 1) AS pco1, max(share) FILTER (axis = 2) AS pco2
    FROM pcoa_axes GROUP BY distance ORDER BY distance
"""


@app.command()
def ecology(
    dataset: Dataset,
    features: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="A run of `features` (default: the default features)."),
    ] = None,
    where: Where = None,
    jobs: Jobs = None,
    name: Name = None,
) -> None:
    """Measure profiles' diversity and distances, and find their principal coordinates."""
    from ...models.ecology.analysis import describe_communities, profile_features
    from ...models.jobs import workers

    if features and where:
        raise UserError("--features fixes the samples. Give --where to `features` instead.")
    with writing() as warehouse, workers(jobs=jobs):
        source = profile_features(warehouse, dataset, features=features, where=where)
        run = describe_communities(warehouse, source, name=name)
        for title, query in (("Median diversity", DIVERSITY), ("PCoA, share of variation", AXES)):
            table = warehouse.frame(query, [run])
            print(f"{title}:")
            print_table(table.columns, table.rows(), digits=3)
            print()
        note(f"For plots: microprint report {run.name}. For a tree: microprint cluster {run.name}")
