"""`ecology`: from a feature run of profiles to diversity, distances and principal coordinates."""

import numpy as np
import polars as pl

from ...transforms.features import build_features
from ...warehouse.columns import coded
from ...warehouse.commit import build
from ...warehouse.datasets import data_runs
from ...warehouse.draft import Draft
from ...warehouse.matrices import FeatureMatrix, included_samples, load_features
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.provenance import Plan
from ...warehouse.store import Run, Warehouse
from .distances import distances, square
from .diversity import diversity
from .pcoa import pcoa

MOST_SAMPLES = 10_000


def profile_features(
    warehouse: Warehouse, dataset: str, *, features: str | None, where: str | None
) -> Run:
    """The named feature run of a dataset of profiles, or else its default features."""
    data_runs(warehouse, dataset, "ingest-profiles")
    if not features:
        return build_features(warehouse, dataset, where=where)
    run = warehouse.run(features, "features")
    if run.dataset != dataset:
        raise UserError(f"Run {features!r} is of the dataset {run.dataset!r}. Name that.")
    return run


def describe_communities(warehouse: Warehouse, features: Run, *, name: str | None) -> Run:
    """Diversity is measured for each marker; distances take all markers, with equal weight."""
    if features.parameters["data"] != "profiles":
        raise UserError(
            f"Run {features.name!r} holds log intensities, and ecology needs abundances. "
            "If the table holds abundances, read it with `ingest profiles`."
        )

    def fill(draft: Draft) -> None:
        _require_few(warehouse, features)
        matrix = _with_signal(load_features(warehouse, features))
        _write_diversity(draft, matrix)
        _write_distances(draft, matrix)

    plan = Plan(
        kind="ecology", dataset=features.dataset, parameters={}, inputs=[features], name=name
    )
    return build(warehouse, plan, fill)


def _require_few(warehouse: Warehouse, features: Run) -> None:
    samples = included_samples(warehouse, features).height
    if samples > MOST_SAMPLES:
        raise UserError(
            f"Distances between {samples:,} samples are past the limit of {MOST_SAMPLES:,} "
            "samples. Select fewer with --where."
        )


def _with_signal(matrix: FeatureMatrix) -> FeatureMatrix:
    """Leave out samples that are zero everywhere, which have no distance to anything."""
    held, names = matrix.values.sum(axis=1) > 0, pl.Series(matrix.samples)
    if not held.any():
        raise UserError("No sample has any signal in these bins. Build features of their own.")
    if held.all():
        return matrix
    empty = names.filter(~held)
    note(f"Left out {count(len(empty), 'sample')} with no signal in any bin: {some(empty)}.")
    kept = names.filter(held).to_list()
    return FeatureMatrix(kept, matrix.markers, matrix.features, matrix.values[held])


def _write_diversity(draft: Draft, matrix: FeatureMatrix) -> None:
    markers = pl.Series(matrix.markers)
    for marker in markers.unique(maintain_order=True):
        indices = diversity(matrix.values[:, (markers == marker).to_numpy()])
        rows = pl.DataFrame({"sample": matrix.samples, **indices}, nan_to_null=True)
        draft.write("diversity", rows.with_columns(marker=pl.lit(marker)))


def _write_distances(draft: Draft, matrix: FeatureMatrix) -> None:
    names, measured = matrix.samples, distances(matrix.values)
    a, b = np.triu_indices(len(names), 1)
    pairs = {"sample_a": coded(names, a), "sample_b": coded(names, b)}
    draft.write("sample_distances", pl.DataFrame(pairs | measured))
    for distance, condensed in measured.items():
        found, label = pcoa(square(condensed, len(names))), pl.lit(distance)
        axes = pl.DataFrame({"eigenvalue": found.eigenvalues, "share": found.shares})
        draft.write("pcoa_axes", axes.with_row_index("axis", 1).with_columns(distance=label))
        sample, axis = np.indices(found.scores.shape).reshape(2, -1)
        scores = {"sample": coded(names, sample), "axis": axis + 1, "score": found.scores.ravel()}
        draft.write("pcoa_scores", pl.DataFrame(scores).with_columns(distance=label))
