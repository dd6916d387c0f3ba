"""Exact copies among samples, which must not meet across a split whatever groups were declared."""

import hashlib

import numpy as np
import polars as pl

from ...warehouse.messages import count, note, some
from ...warehouse.store import Run, Warehouse
from .array_types import Floats

FEWEST_VALUES = 10  # distinct ones; simpler profiles can be equal by chance


def with_copies(
    warehouse: Warehouse, features: Run, names: pl.Series, values: Floats, groups: pl.Series
) -> pl.Series:
    """`groups`, joined wherever a sample of one is an exact copy of a sample of another."""
    if features.parameters["data"] == "profiles":
        contents = _profile_contents(names, values)
    else:  # judged before normalization, which can make different arrays equal
        query = "SELECT sample, marker, coalesce(copy_of, sample) AS content FROM array_quality"
        contents = warehouse.frame(query, [features])
    rows = pl.DataFrame({"sample": names, "group": groups}).join(contents, on="sample")
    alike = (
        rows.sort("sample")
        .group_by("marker", "content", maintain_order=True)
        .agg("sample", pl.col("group").unique())
        .filter(pl.col("group").list.len() > 1)
    )
    if alike.is_empty():
        return groups
    copies = alike["sample"].list.join(" = ").unique(maintain_order=True)
    note(f"Holding out {count(len(copies), 'set')} of exact copies together: {some(copies)}.")
    return groups.replace(_first_linked(alike["group"].to_list()))


def _profile_contents(names: pl.Series, values: Floats) -> pl.DataFrame:
    digests = pl.Series([hashlib.sha256(row.tobytes()).hexdigest() for row in values])
    repeated = digests.is_duplicated().arg_true()
    rich = [row for row in repeated if len(np.unique(values[row])) >= FEWEST_VALUES]
    return pl.DataFrame({"sample": names, "marker": "", "content": digests})[rich]


def _first_linked(links: list[list[str]]) -> dict[str, str]:
    """For each name in `links`, the first of all that a chain of links leads to."""
    linked: dict[str, set[str]] = {}
    for link in links:
        union = set(link).union(*(linked.get(name, ()) for name in link))
        linked |= dict.fromkeys(union, union)
    return {name: min(union) for name, union in linked.items()}
