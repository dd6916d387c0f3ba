"""Which attributes mark samples in figures, and which make them replicates."""

import polars as pl

from ...warehouse.datasets import attribute
from ..session import names
from .page import Page, sql

MOST_LEVELS = 7  # of an attribute that is picked without being asked for


def marking_attribute(page: Page) -> str | None:
    """`--by`; or else the label of the dataset's last classifier; or else the attribute with most
    values, up to `MOST_LEVELS`."""
    known = _known(page)
    if page.view.by:
        return _spelled(known, page.view.by, "--by")
    if label := _last_used(page, "label", known):
        return label[0]
    few = known.filter(pl.col("levels").is_between(2, MOST_LEVELS), pl.col("repeats"))
    return few["attribute"][0] if few.height else None


def replicate_attributes(page: Page) -> list[str]:
    """`--replicates-by`, or else the groups of the dataset's last classifier."""
    known = _known(page)
    given = names(page.view.replicates_by) or []
    spelled = {_spelled(known, name, "--replicates-by") for name in given}
    return sorted(spelled or set(_last_used(page, "group", known)))


def with_group_column(page: Page, rows: pl.DataFrame, name: str | None) -> pl.DataFrame:
    """Add the column `group`: the value that each row's `sample` has for that attribute."""
    groups = page.frame(sql("groups"), attributes=[name] if name else [])
    return rows.join(groups, on="sample", how="left", maintain_order="left")


def _known(page: Page) -> pl.DataFrame:
    return page.frame(sql("attribute_levels"))


def _spelled(known: pl.DataFrame, name: str, option: str) -> str:
    columns = pl.DataFrame(schema=dict.fromkeys(["", *known["attribute"].sort()], pl.String))
    return attribute(columns, name, option).name


def _last_used(page: Page, parameter: str, known: pl.DataFrame) -> list[str]:
    spellings = {name.casefold(): name for name in known["attribute"]}
    for run in reversed(page.warehouse.runs(page.run.dataset)):
        used = [name.casefold() for name in names(run.parameters.get(parameter)) or []]
        if used and set(used) <= spellings.keys():
            return [spellings[name] for name in used]
    return []
