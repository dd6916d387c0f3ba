"""Writes what a cross-validation found: the design, predictions, choices and metrics."""

from typing import Any

import polars as pl

from ....warehouse.draft import Draft
from ....warehouse.messages import count
from ..design import Design, Fold, Tests
from ..metrics import Metric, measure
from ..model import Choice
from ..study import Study


def write_design(draft: Draft, study: Study, design: Design, model: str) -> None:
    """`evaluations` and `training_samples`."""
    groups = study.groups.n_unique()
    row = {
        "features_run": study.features.name,
        "label": study.labels.name,
        "grouped_by": study.question.group,
        "averaged_by": study.question.average_by,
        "model": model,
        "cv": "kfold" if design.folds else "jackknife",
        "folds": design.folds or groups,
        "repeats": design.repeats,
        "sample_count": len(study.labels),
        "group_count": groups,
        "class_count": len(study.classes),
        "held_out": _in_words(study, design),
    }
    draft.write("evaluations", [row])
    samples = study.described["sample"]
    draft.write(
        "training_samples", {"sample": samples, "class": study.labels, "group_name": study.groups}
    )


def write_held_out(draft: Draft, study: Study, folds: list[Fold]) -> Tests:
    """`predictions`, each fold's row of `model_choices`, and `metrics`."""
    tests, classes = Tests.of(folds), study.classes
    names = study.described["sample"] if study.pools is None else study.pools
    columns = {
        "sample": names[tests.rows],
        "kind": ["held-out"] * len(tests.rows),
        "repeat": tests.repeat,
        "fold": tests.fold,
        "actual": study.labels[tests.rows],
        "predicted": classes[tests.predicted],
        "runner_up": classes[tests.runner_up],
        "replicates": tests.replicates,
        "margin": tests.margin,
    }
    draft.write("predictions", columns)
    rows = [{"repeat": each.repeat, "fold": each.fold} | choice_row(each.choice) for each in folds]
    draft.write("model_choices", rows)
    write_metrics(draft, study, measure(study.samples, tests, study.question.interval))
    return tests


def write_metrics(draft: Draft, study: Study, metrics: list[Metric]) -> None:
    draft.write("metrics", metric_rows(study, metrics))


def metric_rows(study: Study, metrics: list[Metric]) -> pl.DataFrame:
    """Metrics as rows of `metrics`, with classes by name."""
    classes = study.classes.to_list()
    schema = {"metric": pl.String, "class": pl.String}
    schema |= dict.fromkeys(("value", "lower", "upper"), pl.Float64)
    rows = [(name, None if own is None else classes[own], *rest) for name, own, *rest in metrics]
    return pl.DataFrame(rows, schema, orient="row")


def choice_row(choice: Choice) -> dict[str, Any]:
    setting = choice.setting
    return {
        "selection": choice.selection and choice.selection.name,
        "transform": setting.transform,
        "model": setting.model,
        "kernel": setting.kernel and setting.kernel.name,
        "c": setting.c,
        **(setting.kernel.parameters if setting.kernel else {}),
        "k": setting.k,
        "shrinkage": setting.shrinkage,
        "inner_accuracy": choice.inner_accuracy,
        "unconverged": choice.unconverged,
    }


def _in_words(study: Study, design: Design) -> str:
    asked, groups = study.question, study.groups.n_unique()
    singles = "samples" if groups == len(study.groups) else "distinct samples"
    units = f"{groups:,} groups of {asked.group}" if asked.group else f"{groups:,} {singles}"
    if design.folds is None:
        text = f"Each of the {units} was held out in turn."
    else:
        times = f", with {count(design.repeats, 'repeat')}" if design.repeats > 1 else ""
        text = f"The {units} were dealt into {design.folds} folds, each held out in turn{times}."
    if not asked.group:
        text += " Samples were taken to be independent."
    if study.pools is not None:
        same = "group" if study.pools.equals(study.groups) else asked.average_by
        text += f" Held-out samples of the same {same} were averaged and classified once."
    return text
