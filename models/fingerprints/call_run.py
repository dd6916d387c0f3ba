"""`call`: from a dataset's intensities and controls to tables of calls."""

from dataclasses import asdict

import numpy as np
import polars as pl

from ...warehouse.columns import coded
from ...warehouse.commit import build
from ...warehouse.draft import Draft
from ...warehouse.provenance import Plan
from ...warehouse.store import Run, Warehouse
from .call_options import CallOptions
from .calling import ProbeCalls, call_probes, stacked
from .codes import N
from .errors import Confusion
from .known import Experiment, experiment_runs, load_experiment


def call(warehouse: Warehouse, dataset: str, options: CallOptions, *, name: str | None) -> Run:
    inputs = experiment_runs(warehouse, dataset)

    def fill(draft: Draft) -> None:
        experiment = load_experiment(warehouse, inputs)
        results = call_probes(experiment.intensities, experiment.truth, options)
        _write_calls(draft, experiment, results)
        _write_rules(draft, experiment.probes, results)
        _write_errors(draft, experiment, results, options.method)

    plan = Plan(
        kind="call",
        dataset=dataset,
        parameters=asdict(options),
        inputs=inputs,
        name=name,
        hint=options.method,
    )
    return build(warehouse, plan, fill)


def _write_calls(draft: Draft, experiment: Experiment, results: list[ProbeCalls]) -> None:
    clones, probes = np.indices(experiment.truth.shape, np.int32).reshape(2, -1)
    spots = pl.DataFrame(
        {
            "sample": coded(experiment.clones, clones),
            "probe": coded(experiment.probes, probes),
            "call": _column(stacked(results, "calls").ravel()),
            "intensity": _column(experiment.intensities.ravel()),
        }
    )
    draft.write(
        "calls", spots.with_columns(probability=_column(stacked(results, "probability").ravel()))
    )
    known = np.flatnonzero(experiment.truth != N)
    controls = spots[known].with_columns(
        truth=experiment.truth.flat[known],
        held_out_call=_column(stacked(results, "held_out").flat[known]),
        held_out_probability=_column(stacked(results, "held_out_probability").flat[known]),
    )
    draft.write("control_calls", controls)


def _column(values: np.ndarray) -> pl.Series:
    """Calls with NULL for N, or numbers with NULL for NaN."""
    series = pl.Series(values, nan_to_null=True)
    return series.replace(N, None) if values.dtype == np.int8 else series


def _write_rules(draft: Draft, probes: list[str], results: list[ProbeCalls]) -> None:
    columns = ("negatives", "positives", "problem", "zero_below", "one_above")
    rules = {column: [getattr(result, column) for result in results] for column in columns}
    draft.write("probe_rules", rules | {"probe": probes, "position": range(len(probes))})
    parameters = [
        {"probe": probe, "parameter": parameter, "value": value}
        for probe, result in zip(probes, results, strict=True)
        for parameter, value in result.parameters.items()
    ]
    draft.write("probe_parameters", parameters)


def _write_errors(
    draft: Draft, experiment: Experiment, results: list[ProbeCalls], method: str
) -> None:
    truth, calls, held_out = experiment.truth, *(stacked(results, f) for f in ("calls", "held_out"))
    metrics = []
    for probe, column in [(None, slice(None)), *((p, j) for j, p in enumerate(experiment.probes))]:
        apparent, left_out = (
            Confusion.of(truth[:, column], c[:, column]) for c in (calls, held_out)
        )
        figures = {
            "apparent_error": apparent.error,
            "leave_one_out_error": left_out.error,
            "leave_one_out_uncalled": left_out.uncalled,
            "uncalled": float((calls[:, column] == N).mean()),
        }
        metrics += [{"metric": k, "class": probe, "value": v} for k, v in figures.items()]
        if probe is None:
            cells = apparent.rows(method, "apparent") + left_out.rows(method, "leave-one-out")
            draft.write("call_confusion", cells)
    draft.write("metrics", metrics)
