"""A model's inputs from tables: the features of a run, and then any numeric attributes.

A frame of `columns` gives each input's marker and feature. An attribute has no marker.
"""

import polars as pl

from ...warehouse.datasets import as_numbers, attribute, listed_attributes
from ...warehouse.matrices import feature_columns, pivot
from ...warehouse.messages import UserError
from ...warehouse.store import Run, Warehouse
from .array_types import Floats
from .labels import numbered
from .samples import ATTRIBUTE, Samples


def input_columns(warehouse: Warehouse, features: Run, covariates: list[str]) -> pl.DataFrame:
    attributes = pl.DataFrame({"feature": covariates}, {"feature": pl.String})
    return pl.concat([feature_columns(warehouse, features), attributes], how="diagonal")


def load_values(
    warehouse: Warehouse, features: Run, described: pl.DataFrame, columns: pl.DataFrame
) -> Floats:
    """The matrix of these samples and columns."""
    values = pivot(
        warehouse,
        "SELECT sample, marker, feature, value FROM features",
        [features],
        rows=described.select("sample"),
        columns=columns.select("marker", "feature"),
        absent=0.0,
    )
    for position in columns["marker"].is_null().arg_true():
        values[:, position] = _numbers(described, columns["feature"][position]).to_numpy()
    return values


def as_samples(
    features: Run, values: Floats, labels: pl.Series, groups: pl.Series, columns: pl.DataFrame
) -> Samples:
    """With classes, groups and markers numbered in the order of their names."""
    markers = (columns["marker"].rank("dense").cast(pl.Int64) - 1).fill_null(ATTRIBUTE).to_numpy()
    return Samples(values, numbered(labels), numbered(groups), markers, are_abundances(features))


def are_abundances(features: Run) -> bool:
    return features.parameters["data"] == "profiles"


def marker_names(columns: pl.DataFrame) -> list[str]:
    """In the order of their numbers."""
    return columns["marker"].drop_nulls().unique().sort().to_list()


def covariate_names(described: pl.DataFrame, listed: str | None, label: str) -> list[str]:
    columns = listed_attributes(described, listed, "--covariates") if listed else []
    names = [column.name for column in columns]
    if label in names:
        raise UserError(f"--covariates: {label} is the label, so it cannot also be an input.")
    return list(dict.fromkeys(names))


def _numbers(described: pl.DataFrame, name: str) -> pl.Series:
    column = attribute(described, name, "--covariates")
    numbers = as_numbers(column)
    if numbers is None:
        cells = column.drop_nulls().unique().sort()
        text = next((cell for cell in cells if as_numbers(pl.Series([cell])) is None), cells[0])
        raise UserError(f"--covariates: {name} must hold numbers, and holds {text!r}.")
    return numbers
