"""A dataset's runs, its samples' attributes, and `--where`."""

import re
from collections.abc import Sequence

import duckdb
import polars as pl

from .engine import identifier
from .messages import UserError, some
from .readers.numbers import MISSING
from .store import Run, Warehouse

DATA_KINDS = ("ingest-profiles", "ingest-intensities", "ingest-tracks")
SHEET_KIND = "ingest-samples"


def data_runs(warehouse: Warehouse, dataset: str, *kinds: str) -> list[Run]:
    """The ingests that hold a dataset's samples. They must be of one of `kinds`, if given."""
    runs = warehouse.runs(dataset, *DATA_KINDS)
    if not runs:
        known = dict.fromkeys(run.dataset for run in warehouse.runs(None, *DATA_KINDS))
        raise UserError(
            f"The dataset {dataset!r} has no samples. Ingest its data files first. "
            f"Datasets with samples: {some(known)}."
        )
    if kinds and runs[0].kind not in kinds:
        held, wanted = runs[0].kind, " or ".join(kinds)
        problem = f"The dataset {dataset!r} holds {held}; this command takes {wanted}."
        raise UserError(problem.replace("ingest-", ""))
    return runs


def attribute_runs(warehouse: Warehouse, dataset: str) -> list[Run]:
    """The runs that a dataset's attributes come from: inputs of whatever uses them."""
    return warehouse.runs(dataset, *DATA_KINDS, SHEET_KIND)


def attributes(warehouse: Warehouse, runs: Sequence[Run]) -> pl.DataFrame:
    """One row per sample of `attribute_runs`, by name: `sample`, then each attribute as text."""
    samples = warehouse.frame("SELECT DISTINCT sample FROM samples ORDER BY sample", runs)
    cells = warehouse.frame("SELECT sample, attribute, value FROM sample_attributes", runs)
    for (name,), values in sorted(cells.partition_by("attribute", as_dict=True).items()):
        column = values.select("sample", pl.col("value").alias(_column_name(str(name))))
        samples = samples.join(column, on="sample", how="left", maintain_order="left")
    return samples


def attribute(described: pl.DataFrame, name: str, option: str) -> pl.Series:
    """The column of `attributes` that the user named in `option`, in any letter case."""
    for column in described:
        if column.name.casefold() == name.strip().casefold():
            return column
    raise UserError(
        f"{option}: no sample has the attribute {name!r}. There are: "
        f"{some(described.columns[1:], most=30)}. `microprint ingest samples` adds more."
    )


def as_numbers(values: pl.Series) -> pl.Series | None:
    """An attribute as numbers, with NULL for NA; None if any value is other text."""
    stated = values.set(values.str.to_lowercase().is_in(MISSING).fill_null(False), None)
    parsed = stated.cast(pl.Float64, strict=False)
    return parsed if parsed.is_finite().sum() == stated.count() > 0 else None


def select(warehouse: Warehouse, described: pl.DataFrame, where: str | None) -> pl.DataFrame:
    """The rows of `attributes` that meet an SQL condition.

    An attribute that holds only numbers is numeric, unless it is matched against quoted text.
    """
    if where is None:
        return described
    table = pl.DataFrame([_typed(column, where) for column in described]).with_row_index("#")
    try:
        query = warehouse.engine.select_only(f'SELECT "#" FROM described WHERE (\n{where}\n)')
        rows = [row for (row,) in warehouse.rows(query, [], described=table)]
    except duckdb.Error as error:
        raise UserError(
            f"--where {where!r}: {str(error).splitlines()[0]}\nPut text in single quotes. "
            f"The attributes are: {some(described.columns, most=30)}."
        ) from None
    if not rows:
        raise UserError(f"--where {where!r} selects no sample. See the view sample_attributes.")
    return described[sorted(rows)]


def _typed(column: pl.Series, where: str) -> pl.Series:
    name = rf"(?:\b{re.escape(column.name)}|{re.escape(identifier(column.name))})"
    as_text = rf"{name}\s*(?:not\s+)?(?:==?|!=|<>|in\s*[(\[]|i?like|similar\s+to)\s*'"
    if column.name == "sample" or re.search(as_text, where, re.IGNORECASE):
        return column
    parsed = as_numbers(column)
    return column if parsed is None else parsed


def _column_name(attribute: str) -> str:
    return f"{attribute} (attribute)" if attribute.casefold() == "sample" else attribute
