"""Feature runs: choose and regroup a dataset's samples, then hand them to its kind's recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from importlib import import_module
from typing import Any

import polars as pl

from ..warehouse.commit import build
from ..warehouse.datasets import attribute_runs, data_runs
from ..warehouse.draft import Draft
from ..warehouse.messages import UserError, count, note, some
from ..warehouse.provenance import Plan
from ..warehouse.store import Run, Warehouse
from .selection import FeatureJob, Selection, select_members

# Each module has `Recipe`, a dataclass of options with defaults, and `fill(job, recipe)`.
_RECIPES = {"ingest-profiles": ".profiles.build", "ingest-intensities": ".arrays.build"}


def build_features(
    warehouse: Warehouse,
    dataset: str,
    *,
    options: Mapping[str, Any] | None = None,
    where: str | None = None,
    name: str | None = None,
) -> Run:
    """Fit and build a dataset's features. `options` are fields of `Selection` and of its `Recipe`.

    The run's parameters hold "data" ("profiles" or "intensities"), "selection" and "recipe".
    """
    kind = data_runs(warehouse, dataset, *_RECIPES)[0].kind
    recipe_type = import_module(_RECIPES[kind], __package__).Recipe
    given = {option: value for option, value in (options or {}).items() if value is not None}
    shared = {f.name: given.pop(f.name) for f in fields(Selection) if f.name in given}
    if foreign := given.keys() - {field.name for field in fields(recipe_type)}:
        flags = some(f"--{option.replace('_', '-')}" for option in sorted(foreign))
        raise UserError(f"{flags} does not apply to {kind.removeprefix('ingest-')}. Leave it out.")
    selection = Selection(**shared, where=where)
    return _build(warehouse, dataset, kind, selection, recipe_type(**given), None, name)


def rebuild_features(warehouse: Warehouse, features: Run, **changes: Any) -> Run:
    """Fit and build features as that run did, but for these options."""
    options = features.parameters["selection"] | features.parameters["recipe"] | changes
    where = options.pop("where")
    return build_features(warehouse, features.dataset, options=options, where=where)


def replay_features(
    warehouse: Warehouse,
    fitted: Run,
    dataset: str,
    *,
    where: str | None = None,
    markers: Sequence[str] | None = None,
    missing: str | None = None,
    name: str | None = None,
) -> Run:
    """Put a dataset's samples on the columns of a feature run, by its stored bins or template.

    With `markers` (as in `features`), samples need only those. A profile's features stay shares of
    its whole signal, so they sum to less than 1 when some falls outside the stored bins.
    """
    kind = f"ingest-{fitted.parameters['data']}"
    recipe = import_module(_RECIPES[kind], __package__).Recipe(**fitted.parameters["recipe"])
    stored = fitted.parameters["selection"]
    if markers is not None:
        stored = stored | {"markers": list(markers) or stored["markers"]}
    selection = Selection(**stored | {"where": where, "missing": missing or stored["missing"]})
    return _build(warehouse, dataset, kind, selection, recipe, fitted, name)


def _build(
    warehouse: Warehouse,
    dataset: str,
    kind: str,
    selection: Selection,
    recipe: Any,
    fitted: Run | None,
    name: str | None,
) -> Run:
    data = data_runs(warehouse, dataset, kind)
    uses_attributes = selection.uses_attributes or getattr(recipe, "uses_attributes", False)
    sources = attribute_runs(warehouse, dataset) if uses_attributes else data
    plan = Plan(
        kind="features",
        dataset=dataset,
        parameters={
            "data": kind.removeprefix("ingest-"),
            "selection": asdict(selection),
            "recipe": asdict(recipe),
            "fitted": fitted and fitted.name,
        },
        inputs=[*sources, *([fitted] if fitted else [])],
        name=name,
        hint="new" if fitted else "",
    )

    def fill(draft: Draft) -> None:
        members, excluded = select_members(warehouse, sources, selection, fitted)
        job = FeatureJob(warehouse, draft, sources, members, fitted, selection, excluded)
        import_module(_RECIPES[kind], __package__).fill(job, recipe)
        _write_samples(job)

    return build(warehouse, plan, fill)


def _write_samples(job: FeatureJob) -> None:
    """Record what went into each row, and list the losses."""
    job.draft.write("feature_members", job.members.drop("source_table"))
    names = sorted({*job.members["sample"], *job.excluded})
    reasons = pl.Series([job.excluded.get(name) for name in names], dtype=pl.String)
    job.draft.write("feature_samples", {"sample": names, "exclusion": reasons})
    for reason in dict.fromkeys(job.excluded.values()):
        lost = sorted(name for name in job.excluded if job.excluded[name] == reason)
        note(f"Left out {count(len(lost), 'sample')} ({reason}): {some(lost)}.")
    if len(job.excluded) == len(names):
        raise UserError("No sample is left. Loosen the filters, or check the files.")
