"""Which probes become features, and which spots measure each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate

import numpy as np
import polars as pl

from ...warehouse.messages import UserError, count, some
from .quantiles import column_medians
from .recipe import Recipe

_CONTROL_NAME = (
    r"(?i)^((\w+[-_ ])?(control|ctrl|beacon|landmark|empty|blank|buffer|water)[-_ .#]?\d*|AFFX-.*)$"
)


@dataclass(frozen=True)
class Probes:
    names: pl.Series  # the features, in order
    spots: dict[str, pl.DataFrame]  # by layout: each spot's `position` and its feature's `column`
    dropped: dict[str, str]  # probe to reason


def refuse_unknown_controls(spots: pl.DataFrame, controls: Sequence[str]) -> None:
    names = _spellings(spots)
    if unknown := [control for control in controls if not _matches(names, control)]:
        raise UserError(
            f"--controls: {some(unknown)} is no probe and no file. "
            f"The probes are: {some(spots['probe'].unique(maintain_order=True), most=5)}."
        )


def choose_probes(
    spots: pl.DataFrame, arrays: pl.DataFrame, recipe: Recipe, stored: pl.Series | None
) -> Probes:
    """The probes that all these arrays share, less controls; or the `stored` ones of a library."""
    spots = spots.join(arrays, on="layout", how="semi", maintain_order="left")
    printed, controls = spots["probe"].unique(maintain_order=True), _controls(spots, recipe)
    names = _without(printed, controls) if stored is None else stored
    held = {key: rows for (key,), rows in spots.partition_by("layout", as_dict=True).items()}
    examples = arrays.unique("layout", keep="first", maintain_order=True)
    for layout, sample in examples["layout", "sample"].rows():
        lacking = _without(names, held.get(layout, spots.clear())["probe"])
        if len(lacking) and (stored is not None or recipe.probe_sets == "same"):
            raise _other_probes(sample, lacking, is_new=stored is not None)
        names = _without(names, lacking)
    if len(names) < 2:
        raise UserError(
            "Fewer than two probes are left without controls and those that some arrays lack. "
            "Select one design with --where, or check --controls, and --probe-column at ingest."
        )
    reason = "not on every array" if stored is None else "no feature of the library"
    dropped = dict.fromkeys(_without(printed, names), reason)
    dropped |= dict.fromkeys(_without(controls, names), "control")
    columns = names.to_frame("probe").with_row_index("column")
    return Probes(names, {k: rows.join(columns, on="probe") for k, rows in held.items()}, dropped)


def _without(names: pl.Series, others: pl.Series) -> pl.Series:
    return names.filter(~names.is_in(others.implode()))


def summarize(values: np.ndarray, layouts: pl.Series, probes: Probes, average: str) -> np.ndarray:
    """Arrays × spots as arrays × probes: the "median" or "mean" of each probe's unmasked spots.

    The result overwrites `values`, to spare memory.
    """
    shape = len(values), len(probes.names)
    summary = values.ravel()[: shape[0] * shape[1]].reshape(shape)
    groups = {layout: _by_copies(spots) for layout, spots in probes.spots.items()}
    for row, spots, layout in zip(summary, values, layouts, strict=True):
        averages = [_average(spots[positions], average) for _, positions in groups[layout]]
        for (columns, _), averaged in zip(groups[layout], averages, strict=True):
            row[columns] = averaged
    return summary


def _by_copies(spots: pl.DataFrame) -> list[tuple[np.ndarray, np.ndarray]]:
    """Probes with as many spots each: their columns, and their positions as copies × probes."""
    grouped = spots.group_by("column").agg(pl.col("position").sort(), copies=pl.len())
    return [
        (
            alike["column"].to_numpy().astype(np.intp),
            alike["position"].list.to_array(alike["copies"][0]).to_numpy().T.astype(np.intp),
        )
        for alike in grouped.sort("column").partition_by("copies")
    ]


def _average(copies: np.ndarray, average: str) -> np.ndarray:
    if len(copies) == 1:
        return copies[0]
    if average == "median":
        return column_medians(copies)
    known = (~np.isnan(copies)).sum(axis=0)
    return np.nansum(copies, axis=0) / np.where(known, known, np.nan)


def _controls(spots: pl.DataFrame, recipe: Recipe) -> pl.Series:
    """The probes that are listed, or that every spot of theirs marks or names as a control."""
    labels = pl.col("probe", "name")
    names = _spellings(spots) if recipe.controls else {}
    listed = [name for control in recipe.controls or () for name in _matches(names, control)]
    is_control = pl.any_horizontal(
        labels.str.to_lowercase().is_in(pl.Series(listed, dtype=pl.String).implode())
    )
    if not recipe.keep_controls:
        is_control |= pl.any_horizontal("is_control", labels.str.contains(_CONTROL_NAME))
    marked = spots.group_by("probe", maintain_order=True).agg(
        drop=is_control.fill_null(False).all()
    )
    return marked.filter("drop")["probe"]


def _spellings(spots: pl.DataFrame) -> dict[str, None]:
    return dict.fromkeys(pl.concat([spots["probe"], spots["name"].drop_nulls()]).str.to_lowercase())


def _matches(names: dict[str, None], control: str) -> list[str]:
    """The lower-case names that are `control`, or else that fit it as a pattern."""
    if control.lower() in names:
        return [control.lower()]
    is_pattern = "*" in control or "?" in control
    return list(filter(re.compile(translate(control.lower())).match, names)) if is_pattern else []


def _other_probes(sample: str, lacking: pl.Series, *, is_new: bool) -> UserError:
    lacks = f"{sample!r} lacks {count(len(lacking), 'probe')} ({some(lacking, most=3)})"
    if is_new:
        return UserError(
            f"The array {lacks} of the library. Check that its file is whole and of the same "
            "design, or leave it out with --where."
        )
    return UserError(
        f"The arrays have different probe sets: {lacks} that others have. Select one design with "
        "--where, or use the probes that all have with `features --probe-sets shared`."
    )
