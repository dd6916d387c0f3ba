"""A dataset's runs, its samples' attributes, and `--where`."""

import re
from collections.abc import Sequence

import duckdb
import polars as pl

from .engine import identifier
from .messages import UserError, count, note, some
from .readers.numbers import MISSING
from .store import Run, Warehouse

DATA_KINDS = ("ingest-profiles", "ingest-intensities", "ingest-tracks")
SHEET_KIND = "ingest-samples"
_ISO_DATE = r"\d{4}-\d\d"
CURRENT = "SELECT sample, attribute, value FROM sample_attributes"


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
    cells = warehouse.frame(CURRENT, runs)
    for (name,), values in sorted(cells.partition_by("attribute", as_dict=True).items()):
        column = values.select("sample", pl.col("value").alias(_column_name(str(name))))
        samples = samples.join(column, on="sample", how="left", maintain_order="left")
    return samples


def spellings(warehouse: Warehouse, dataset: str) -> dict[str, str]:
    """The dataset's attribute names by their lower case, so that each keeps one spelling."""
    query = (
        "SELECT attribute FROM file_attributes UNION SELECT attribute FROM name_patterns "
        "UNION SELECT attribute FROM sheet_cells"
    )
    rows = warehouse.rows(query, attribute_runs(warehouse, dataset))
    return {name.casefold(): name for (name,) in rows}


def respelled(cells: pl.DataFrame, known: dict[str, str]) -> pl.DataFrame:
    """The cells with each `attribute` as in `spellings`, which gains the new ones."""
    names = cells["attribute"].unique(maintain_order=True)
    spelled = {name: known.setdefault(name.casefold(), name) for name in names}
    return cells.with_columns(pl.col("attribute").replace(spelled))


def attribute(described: pl.DataFrame, name: str, option: str) -> pl.Series:
    """The column of `attributes` that the user named in `option`, in any letter case."""
    for column in described:
        if column.name.casefold() == name.strip().casefold():
            return column
    raise UserError(
        f"{option}: no sample has the attribute {name!r}. There are: "
        f"{some(described.columns[1:], most=30)}. `microprint ingest samples` adds more."
    )


def listed_attributes(described: pl.DataFrame, names: str, option: str) -> list[pl.Series]:
    """As `attribute`, for names with commas between."""
    return [attribute(described, name.strip(), option) for name in names.split(",")]


def combined(parts: Sequence[pl.Series]) -> pl.Series:
    """Several attributes as one name a sample, such as `A/3`; NULL if any is missing."""
    return pl.select(pl.concat_str(parts, separator="/")).to_series()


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
            f"--where {where!r}: {str(error).splitlines()[0]}\nPut text in 'single' quotes, and "
            f'names such as "group" in double ones. There are: {some(described.columns, most=30)}.'
        ) from None
    selected = described.filter(table["#"].cast(pl.String).is_in(list(map(str, rows))))
    if selected.is_empty():
        raise UserError(f"--where {where!r} selects no sample. See the view sample_attributes.")
    return selected


def report_changes(before: pl.DataFrame, after: pl.DataFrame) -> None:
    """Say which values differ between two results of `CURRENT`."""
    both = before.join(after, on=["sample", "attribute"], how="left", suffix="_now")
    changed = both.filter(pl.col("value").ne_missing(pl.col("value_now"))).sort(
        "attribute", "sample"
    )
    for (attribute,), rows in changed.group_by("attribute", maintain_order=True):
        changes = (
            f"{sample} ({old} → {new or 'blank'})"
            for sample, old, new in rows.select("sample", "value", "value_now").iter_rows()
        )
        note(f"Changed {attribute} for {count(rows.height, 'sample')}: {some(changes, most=5)}.")


def _typed(column: pl.Series, where: str) -> pl.Series:
    name = rf"(?i)(?:\b{re.escape(column.name)}|{re.escape(identifier(column.name))})\s*"
    is_ordered = re.search(rf"{name}(?:[<>]=?|between)\s*('?)-?[\d.]+\1(?![\w'-])", where)
    is_matched = re.search(
        rf"{name}(?:not\s+)?(?:==?|!=|<>|in\s*[(\[]|i?like|similar\s+to)\s*'", where
    )
    parsed = as_numbers(column)
    if is_ordered and parsed is None and column.count():
        odd = [value for value in column.drop_nulls().unique().sort() if _is_word(value)]
        raise UserError(
            f"--where compares {column.name} with a number, but it also holds {some(odd)}. "
            "Correct the sheet: NA or a blank cell means unknown."
        )
    if re.search(rf"{name}(?:[<>]=?|between)\s*(date\s*)?'{_ISO_DATE}", where):
        odd = column.filter(~column.str.contains(f"^{_ISO_DATE}")).unique().sort()
        if len(odd):
            raise UserError(
                f"--where compares {column.name} with a date, but it holds {some(odd, most=3)}. "
                "Write dates with four-digit years and no time, and leave unknown ones blank."
            )
    as_text = not is_ordered and (is_matched or column.name == "sample")
    return column if as_text or parsed is None else parsed


def _is_word(value: str) -> bool:
    return value.lower() not in MISSING and as_numbers(pl.Series([value])) is None


def _column_name(attribute: str) -> str:
    return f"{attribute} (attribute)" if attribute.casefold() == "sample" else attribute
