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
    truth, calls, held_out = (
        experiment.truth,
        stacked(results, "calls"),
        stacked(results, "held_out"),
    )
    for basis, called in (("apparent", calls), ("leave-one-out", held_out)):
        draft.write("call_confusion", Confusion.of(truth, called).rows(method, basis))
    metrics = _metrics(None, truth, calls, held_out)
    for probe, *columns in zip(experiment.probes, truth.T, calls.T, held_out.T, strict=True):
        metrics += _metrics(probe, *columns)
    draft.write("metrics", metrics)


def _metrics(
    probe: str | None, truth: np.ndarray, calls: np.ndarray, held_out: np.ndarray
) -> list[dict[str, object]]:
    """Rows of `metrics` for one probe, or for all."""
    left_out = Confusion.of(truth, held_out)
    figures = {
        "apparent_error": Confusion.of(truth, calls).error,
        "leave_one_out_error": left_out.error,
        "leave_one_out_uncalled": left_out.uncalled,
        "uncalled": float((calls == N).mean()),
    }
    return [{"metric": name, "class": probe, "value": value} for name, value in figures.items()]
