"""Which ingested samples make which rows and markers of a feature matrix."""

from dataclasses import dataclass

import polars as pl

from ..warehouse.datasets import attributes, combined, listed_attributes, select
from ..warehouse.draft import Draft
from ..warehouse.messages import UserError, count, note, some
from ..warehouse.store import Run, Warehouse


@dataclass(frozen=True, kw_only=True)
class Selection:
    where: str | None = None
    sample_by: str | None = None  # attributes, with commas between
    marker_by: str | None = None
    markers: list[str] | None = None  # the ones to keep; HhaI:B is one dye of HhaI
    missing: str = "error"  # or "drop"

    def __post_init__(self) -> None:
        if isinstance(self.markers, str):
            names = [name.strip() for name in self.markers.split(",")] if self.markers else []
            object.__setattr__(self, "markers", names)

    @property
    def uses_attributes(self) -> bool:
        return bool(self.where or self.sample_by or self.marker_by)


@dataclass(frozen=True)
class FeatureJob:
    """What a recipe's `fill` works with. It writes `features`, `feature_columns` and its state."""

    warehouse: Warehouse
    draft: Draft
    sources: list[Run]  # the ingests, and the sheets if the recipe `uses_attributes`
    members: pl.DataFrame  # sample, marker, source_sample, source_marker, source_table; sorted
    fitted: Run | None  # the feature run whose columns and state to apply, instead of fitting
    selection: Selection
    excluded: dict[str, str]  # sample to reason; `fill` adds to it, and writes no features for them


def select_members(
    warehouse: Warehouse, sources: list[Run], selection: Selection, fitted: Run | None
) -> tuple[pl.DataFrame, dict[str, str]]:
    """`FeatureJob.members`, and the samples that are left out with the reason for each."""
    members = warehouse.frame(
        "SELECT sample, marker, sample AS source_sample, marker AS source_marker, source_table"
        " FROM samples",
        sources,
    )
    excluded: dict[str, str] = {}
    if selection.uses_attributes:
        described = select(warehouse, attributes(warehouse, sources), selection.where)
        members = members.filter(pl.col("sample").is_in(described["sample"].implode()))
        members, excluded = _regroup(members, described, selection)
    if fitted and not selection.markers:
        query = "SELECT DISTINCT marker FROM feature_members ORDER BY 1"
        wanted = [marker for (marker,) in warehouse.rows(query, [fitted])]
    else:
        wanted = selection.markers or members["marker"].unique().sort().to_list()
    present = members["marker"].unique().sort()
    if "peaks" in members["source_table"]:  # only they have dyes, which `plan_blocks` checks
        undyed = (name if name in present else name.rpartition(":")[0] or name for name in wanted)
        wanted = list(dict.fromkeys(undyed))
    if absent := [marker for marker in wanted if marker not in present]:
        raise UserError(
            f"No sample was run for the marker {some(absent)}. The dataset has: {some(present)}. "
            "Markers are named by --marker at ingest."
        )
    everyone = members["sample"].unique()
    members = members.filter(pl.col("marker").is_in(wanted)).sort(
        "sample", "marker", "source_marker"
    )
    incomplete = _incomplete(members, everyone, wanted, selection)
    members = members.filter(
        ~pl.col("sample").is_in(pl.Series(list(incomplete), dtype=pl.String).implode())
    )
    if members.is_empty():
        raise UserError(
            f"No sample has all of {some(wanted)}. Choose some with `features --markers`."
        )
    return members, excluded | incomplete


def _regroup(
    members: pl.DataFrame, described: pl.DataFrame, selection: Selection
) -> tuple[pl.DataFrame, dict[str, str]]:
    """Rename samples and markers by attributes, leaving out the samples that lack them."""
    excluded = {}
    for column, names in (("sample", selection.sample_by), ("marker", selection.marker_by)):
        if not names:
            continue
        joined = combined(listed_attributes(described, names, f"--{column}-by"))
        renamed = members["source_sample"].replace_strict(described["sample"], joined)
        lacking = members.filter(renamed.is_null())["source_sample"]
        excluded |= dict.fromkeys(lacking, f"it has no {names}")
        members = members.with_columns(renamed.alias(column)).drop_nulls(column)
    sources = members.group_by("sample", "marker").agg(pl.col("source_sample").unique().sort())
    crowded = sources.filter(pl.col("source_sample").list.len() > 1).sort("sample", "marker")
    for sample, marker, names in crowded.head(1).iter_rows():
        raise UserError(
            f"{some(names)} would all be marker {marker!r} of the specimen {sample!r}. If they "
            "are replicates, add the attribute that tells them apart to --sample-by; if they are "
            "markers, name it in --marker-by."
        )
    if selection.sample_by:
        before, after = (members[name].n_unique() for name in ("source_sample", "sample"))
        note(f"Regrouped {count(before, 'sample')} into {count(after, 'specimen')}.")
    specimens = set(members["sample"])
    return members, {name: why for name, why in excluded.items() if name not in specimens}


def _incomplete(
    members: pl.DataFrame, everyone: pl.Series, wanted: list[str], selection: Selection
) -> dict[str, str]:
    """The samples that were never run for some marker. That is not a profile of zeros."""
    found = {}
    for marker in wanted:
        was_run = members.filter(pl.col("marker") == marker)["sample"]
        lacking = everyone.filter(~everyone.is_in(was_run.implode())).sort()
        if len(lacking) and selection.missing == "error":
            raise UserError(
                f"The marker {marker!r} was never run for {count(len(lacking), 'sample')}: "
                f"{some(lacking)}. Add --missing drop to leave those out, or choose among "
                f"{some(wanted)} with `features --markers`."
            )
        found |= dict.fromkeys(lacking, f"marker {marker} was never run")
    return found
