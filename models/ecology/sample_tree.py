"""`cluster` on an ecology run: the UPGMA tree of samples."""

import polars as pl

from ...warehouse.commit import build
from ...warehouse.datasets import attribute, attribute_runs
from ...warehouse.draft import Draft
from ...warehouse.matrices import feature_attributes, load_distances
from ...warehouse.provenance import Plan
from ...warehouse.store import Run, Warehouse
from ..fingerprints.naming import write_groups
from ..fingerprints.tree_tables import write_tree
from ..fingerprints.upgma import cluster_distances
from .analysis import describe_communities


def cluster_samples(
    warehouse: Warehouse,
    source: Run,
    *,
    distance: str,
    cut: float,
    library: str | None,
    name: str | None,
) -> Run:
    """Cluster by a column of `sample_distances`. A feature run gets its ecology run first."""
    is_measured = source.kind == "ecology"
    ecology = source if is_measured else describe_communities(warehouse, source, name=None)
    sheets = attribute_runs(warehouse, ecology.dataset) if library else []

    def fill(draft: Draft) -> None:
        counted_by = _libraries(warehouse, ecology, library)
        names = warehouse.frame("SELECT DISTINCT sample FROM diversity ORDER BY 1", [ecology])
        distances = load_distances(warehouse, ecology, distance, names["sample"])
        leaves = names.with_columns(role=pl.lit("sample"))
        groups = write_tree(draft, cluster_distances(distances), leaves, cut=cut)
        write_groups(draft, leaves.with_columns(group_id=groups), counted_by, known=(), names={})

    plan = Plan(
        kind="cluster",
        dataset=ecology.dataset,
        parameters={"distance": distance, "cut": cut, "library": library},
        inputs=[ecology, *sheets],
        name=name,
        hint=distance.replace("_", "-"),
    )
    return build(warehouse, plan, fill)


def _libraries(warehouse: Warehouse, ecology: Run, name: str | None) -> pl.DataFrame:
    if name is None:
        return pl.DataFrame(schema={"sample": pl.String, "library": pl.String})
    described, _ = feature_attributes(warehouse, warehouse.inputs(ecology, "features")[0])
    return described.select("sample", library=attribute(described, name, "--library"))
