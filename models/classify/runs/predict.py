"""`predict`: label new samples with a stored model."""

import numpy as np
import polars as pl

from ....transforms.features import replay_features
from ....warehouse.commit import build
from ....warehouse.datasets import attribute
from ....warehouse.draft import Draft
from ....warehouse.matrices import feature_attributes, pivot
from ....warehouse.messages import count, note
from ....warehouse.provenance import Plan
from ....warehouse.store import Run, Warehouse
from ..array_types import Floats, Ints
from ..inputs import load_values, marker_names
from ..labels import joined, numbered, relabelled
from ..novelty import novelty
from ..samples import average
from .storage import Stored, read_model


def predict(
    warehouse: Warehouse,
    model_run: str,
    dataset: str,
    *,
    where: str | None = None,
    average_by: str | None = None,
    missing: str | None = None,
    name: str | None = None,
) -> Run:
    trained = warehouse.run(model_run, "train")
    stored = read_model(warehouse, trained)
    markers = marker_names(stored.columns)
    # A library may itself have been put on the bins or the template of another run.
    fitted = warehouse.run(stored.features.parameters["fitted"] or stored.features.name)
    features = replay_features(
        warehouse, fitted, dataset, where=where, missing=missing, markers=markers
    )
    described, sources = feature_attributes(warehouse, features)
    if dataset == trained.dataset and (
        seen := described["sample"].is_in(stored.names.implode()).sum()
    ):
        note(f"The model was trained on {count(int(seen), 'sample')} of these: they test nothing.")
    if trained.parameters["average_by"] and not average_by:
        note("Confidence was calibrated on averaged samples, and is too high for single ones.")
    if average_by and not trained.parameters["average_by"]:
        note("The model was chosen for single samples. For averages, train with --average-by.")

    def fill(draft: Draft) -> None:
        values = load_values(warehouse, features, described, stored.columns)
        names = joined(described, average_by, "--average-by") if average_by else described["sample"]
        actual = pl.col("actual")
        rows = (
            pl.DataFrame({"sample": names, "actual": _known_labels(described, trained)})
            .group_by("sample")
            .agg(pl.when(actual.n_unique() == 1).then(actual.first()), replicates=pl.len())
            .sort("sample")
        )
        unbinned = _unbinned(warehouse, features, stored, described)
        answers = _answers(stored, values, unbinned, numbered(names))
        draft.write("predictions", rows.hstack(answers).with_columns(kind=pl.lit("new")))

    plan = Plan(
        kind="predict",
        dataset=dataset,
        parameters={
            "model": trained.name,
            "label": trained.parameters["label"],
            "features": features.name,
            "where": where,
            "average_by": average_by,
        },
        inputs=[trained, features, *sources],
        name=name,
        hint=trained.parameters["label"],
    )
    return build(warehouse, plan, fill)


def _known_labels(described: pl.DataFrame, trained: Run) -> pl.Series:
    label = trained.parameters["label"]
    if label.casefold() not in map(str.casefold, described.columns):
        return pl.repeat(None, described.height, dtype=pl.String, eager=True)
    labels = attribute(described, label, "--label")
    return relabelled(labels, trained.parameters["relabel"] or (), strict=False)


def _unbinned(
    warehouse: Warehouse, features: Run, stored: Stored, described: pl.DataFrame
) -> Floats:
    """Sample × marker: the share of a profile's signal that fell outside the stored bins."""
    return pivot(
        warehouse,
        "SELECT sample, marker, outside_share AS value FROM profile_quality",
        [features],
        rows=described.select("sample"),
        columns=stored.columns.select("marker").unique(maintain_order=True),
        absent=0.0,
    )


def _answers(stored: Stored, values: Floats, unbinned: Floats, pools: Ints) -> pl.DataFrame:
    """The model's answer for each pool, withheld for those that are unlike its library."""
    predicted, runner_up, margin = stored.model.predict(average(values, pools))
    closest, ratio = novelty(stored.library, stored.limits, values, unbinned, pools)
    novel = ratio > 1
    answers = {
        "predicted": stored.classes[predicted],
        "runner_up": stored.classes[np.where(novel, predicted, runner_up)],
        "margin": margin,
        "confidence": stored.calibration.confidence(margin),
        "nearest": stored.names[closest],
        "novelty": ratio,
    }
    return pl.DataFrame(answers).with_columns(
        pl.when(pl.Series(~novel)).then(pl.col("predicted", "confidence"))
    )
