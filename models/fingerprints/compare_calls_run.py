"""`compare-calls`: every method's errors, and its tree against that of the true fingerprints."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ...warehouse.commit import build
from ...warehouse.draft import Draft
from ...warehouse.ingest import hash_files
from ...warehouse.messages import UserError
from ...warehouse.provenance import Plan
from ...warehouse.readers.controls import read_controls
from ...warehouse.store import Run, Warehouse
from ..jobs import run_jobs
from .call_options import CallOptions, Method
from .calling import call_probes, stacked
from .codes import N
from .errors import Confusion
from .known import Experiment, experiment_runs, load_experiment, overlay
from .tree import Tree
from .tree_metrics import compare, require_comparable
from .upgma import cluster_fingerprints

TIE_ORDERS = 20
_CLEAR_LEAD = 1.5  # standard errors
_TREE_METRICS = ("agree", "symdiff", "agd1", "agd")


def compare_calls(
    warehouse: Warehouse,
    dataset: str,
    options: CallOptions,
    *,
    truth: Path | None,
    rooted: bool,
    seed: int,
    name: str | None,
) -> Run:
    """Score all methods under `options`. The file `truth` scores the other clones."""
    inputs = experiment_runs(warehouse, dataset)

    def fill(draft: Draft) -> None:
        experiment = load_experiment(warehouse, inputs).by_probe_name()
        truths = {"apparent": experiment.truth, "leave-one-out": experiment.truth}
        if truth:
            truths["truth"] = _other_truth(experiment, truth)
        rows = {basis: (true != N).any(axis=1) for basis, true in truths.items()}
        require_comparable(max(int(known.sum()) for known in rows.values()))
        truths = {basis: true[rows[basis]] for basis, true in truths.items()}
        trees = {basis: cluster_fingerprints(true).topology() for basis, true in truths.items()}
        confusions, right, jobs = {}, {}, []
        for method in get_args(Method):
            results = call_probes(
                experiment.intensities, experiment.truth, replace(options, method=method)
            )
            for basis, true in truths.items():
                calls = stacked(results, "held_out" if basis == "leave-one-out" else "calls")
                calls = np.where(true == N, N, calls[rows[basis]]).astype(np.int8)
                confusions[method, basis] = Confusion.of(true, calls)
                if basis == "leave-one-out":
                    right[method] = ((calls == true) & (true != N)).sum(axis=1)
                jobs.append((calls, trees[basis], rooted))
        best = _recommended(right)
        agreements = run_jobs(_agreement, jobs, label="Comparing trees")
        _write_scores(draft, confusions, dict(zip(confusions, agreements, strict=True)), best)
        draft.write("metrics", _ties_alone(truths["apparent"], trees["apparent"], rooted, seed))

    parameters = {key: value for key, value in asdict(options).items() if key != "method"}
    plan = Plan(
        kind="compare-calls",
        dataset=dataset,
        parameters=parameters | {"rooted": rooted},
        seed=seed,
        inputs=inputs,
        files=hash_files([truth] if truth else []),
        name=name,
    )
    return build(warehouse, plan, fill)


def _other_truth(experiment: Experiment, path: Path) -> np.ndarray:
    """The file's truth for the measured spots of clones that are no controls."""
    truth = np.full_like(experiment.truth, N)
    overlay(truth, read_controls(path), experiment.clones, experiment.probes, str(path))
    truth[(experiment.truth != N).any(axis=1)] = N
    truth[np.isnan(experiment.intensities)] = N
    if (truth == N).all():
        raise UserError(f"{path} holds only controls, which are scored anyway. Leave out --truth.")
    return truth


def _agreement(
    calls: np.ndarray, reference: Tree, rooted: bool, shuffle: int | None = None
) -> dict[str, float]:
    tree = cluster_fingerprints(calls, shuffle=shuffle).topology()
    return {"leaves": tree.leaves, **compare(tree, reference, rooted=rooted).metrics}


def _ties_alone(
    truth: np.ndarray, reference: Tree, rooted: bool, seed: int
) -> list[dict[str, Any]]:
    """Mean agreement of the true fingerprints' tree with itself under other orders of ties."""
    jobs = [(truth, reference, rooted, seed * TIE_ORDERS + i) for i in range(TIE_ORDERS)]
    found = run_jobs(_agreement, jobs, label="Shuffling ties")
    return [
        {
            "metric": metric,
            "class": "ties alone",
            "value": float(np.mean([f[metric] for f in found])),
        }
        for metric in _TREE_METRICS
    ]


def _recommended(right: dict[str, np.ndarray]) -> str:
    """The method with most right calls, given by control; the default unless that lead is clear.

    The error of the lead counts controls, because a poor clone misleads many probes at once.
    """
    best = max(right, key=lambda method: right[method].sum())
    if not right[best].any():
        raise UserError("No method can call a control left out. `microprint call` says why.")
    default = right[CallOptions.method]
    lead = right[best] - default
    is_clear = lead.mean() > _CLEAR_LEAD * lead.std(ddof=1) / np.sqrt(len(lead))
    return best if is_clear or not default.any() else CallOptions.method


def _write_scores(
    draft: Draft,
    confusions: dict[tuple[str, str], Confusion],
    agreements: dict[tuple[str, str], dict[str, float]],
    best: str,
) -> None:
    for (method, basis), confusion in confusions.items():
        draft.write("call_confusion", confusion.rows(method, basis))
        agreement = agreements[method, basis]
        errors = {"error": confusion.error, "uncalled": confusion.uncalled}
        row = {"method": method, "basis": basis, "recommended": method == best}
        draft.write("method_scores", [row | errors | agreement])
        metrics: dict[str, float | None] = {f"{basis.replace('-', '_')}_error": confusion.error}
        if basis == "leave-one-out":
            metrics |= {metric: float(agreement[metric]) for metric in _TREE_METRICS}
        draft.write(
            "metrics", [{"metric": k, "class": method, "value": v} for k, v in metrics.items()]
        )
