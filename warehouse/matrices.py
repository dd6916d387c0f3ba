"""The one loader that turns long tables into matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import numpy as np
import polars as pl

from .datasets import attribute_runs, attributes
from .messages import UserError
from .store import Located, Run, Warehouse

MOST_CELLS = 1_000_000_000
_BATCH_ROWS = 1 << 16  # few enough to stay in the cache
_INCLUDED = "SELECT sample FROM feature_samples WHERE exclusion IS NULL ORDER BY sample"


@dataclass(frozen=True)
class FeatureMatrix:
    """Samples by name, and columns by marker and position."""

    samples: list[str]
    markers: list[str]  # one a column
    features: list[str]  # one a column
    values: np.ndarray  # samples × columns, float64; NaN where a cell is NULL


def pivot(
    warehouse: Warehouse,
    query: str,
    runs: Sequence[Located],
    *,
    rows: pl.DataFrame,
    columns: pl.DataFrame | int,
    absent: float,
) -> np.ndarray:
    """The `value` column of a query as an array, with `absent` where the query has no row.

    `rows` and `columns` list the axes in order, by key columns that the query also has.
    A query that has its own `column_index` needs only the number of `columns`.
    """
    axes, joins = {"row_axis": rows.with_row_index("row_index")}, _join("row_axis", rows)
    if isinstance(columns, pl.DataFrame):
        axes["column_axis"] = columns.with_row_index("column_index")
        joins += _join("column_axis", columns)
    width = columns if isinstance(columns, int) else columns.height
    if rows.height * width > MOST_CELLS:
        raise UserError(
            f"A matrix of {rows.height:,} × {width:,} is past the limit of "
            f"{MOST_CELLS:,} cells. Select fewer samples with --where."
        )

    def scatter(relation: duckdb.DuckDBPyRelation) -> np.ndarray:
        matrix = np.full(rows.height * width, absent, np.float64)
        for batch in relation.to_arrow_reader(_BATCH_ROWS):
            matrix[batch["cell"].to_numpy()] = batch["value"].to_numpy(zero_copy_only=False)
        return matrix.reshape(rows.height, width)

    indexed = (
        f"SELECT row_index::BIGINT * {width} + column_index AS cell, value::DOUBLE AS value"
        f" FROM ({query}\n){joins}"
    )
    return warehouse.fetch(scatter, indexed, runs, **axes)


def _join(name: str, axis: pl.DataFrame) -> str:
    return f" JOIN {name} USING ({', '.join(axis.columns)})"


def included_samples(warehouse: Warehouse, run: Run) -> pl.DataFrame:
    """The `sample` of each row of a feature run's matrix."""
    return warehouse.frame(_INCLUDED, [run])


def feature_columns(warehouse: Warehouse, run: Run) -> pl.DataFrame:
    """The `marker` and `feature` of each column of a feature run's matrix."""
    return warehouse.frame("SELECT marker, feature FROM feature_columns ORDER BY position", [run])


def load_features(warehouse: Warehouse, run: Run) -> FeatureMatrix:
    """A feature run's matrix, zero-filled, without the samples that it excluded."""
    rows, columns = included_samples(warehouse, run), feature_columns(warehouse, run)
    return _load(warehouse, "features", [run], rows, columns, 0.0)


def load_measurements(warehouse: Warehouse, runs: Sequence[Run]) -> FeatureMatrix:
    """The matrices of these ingests as one, with NaN for a cell that no file holds."""
    rows = warehouse.frame(
        "SELECT DISTINCT sample FROM samples WHERE source_table = 'measurements' ORDER BY 1", runs
    )
    columns = warehouse.frame(
        "SELECT marker, feature FROM measurements GROUP BY ALL"
        " ORDER BY marker, min(position), feature",
        runs,
    )
    return _load(warehouse, "measurements", runs, rows, columns, np.nan)


def load_distances(warehouse: Warehouse, run: Run, distance: str, samples: pl.Series) -> np.ndarray:
    """A column of an ecology run's `sample_distances`, as the square matrix of these samples."""
    query = f"SELECT sample_a, sample_b, {distance} AS value FROM sample_distances"
    rows, columns = samples.to_frame("sample_a"), samples.to_frame("sample_b")
    half = pivot(warehouse, query, [run], rows=rows, columns=columns, absent=0.0)
    return half + half.T


def feature_attributes(warehouse: Warehouse, run: Run) -> tuple[pl.DataFrame, list[Run]]:
    """Current attributes in the row order of `load_features`, and the runs that they come from.

    A specimen made of several samples has the attributes on which they all agree.
    """
    sources = attribute_runs(warehouse, run.dataset)
    described = attributes(warehouse, sources)
    members = warehouse.frame(
        f"SELECT DISTINCT source_sample, sample FROM feature_members WHERE sample IN ({_INCLUDED})",
        [run],
    )
    rows = described.select(pl.all().name.map(lambda name: f":{name}"))
    joined = members.join(rows, left_on="source_sample", right_on=":sample").drop("source_sample")
    rest = pl.exclude("sample")
    agreed = joined.group_by("sample").agg(
        pl.when(rest.drop_nulls().n_unique() == 1).then(rest.drop_nulls().first())
    )
    return agreed.rename(lambda name: name.removeprefix(":")).sort("sample"), sources


def _load(
    warehouse: Warehouse,
    table: str,
    runs: Sequence[Run],
    rows: pl.DataFrame,
    columns: pl.DataFrame,
    absent: float,
) -> FeatureMatrix:
    query = f"SELECT sample, marker, feature, value FROM {table}"
    values = pivot(warehouse, query, runs, rows=rows, columns=columns, absent=absent)
    markers, features = (column.to_list() for column in columns)
    return FeatureMatrix(rows["sample"].to_list(), markers, features, values)
