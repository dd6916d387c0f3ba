"""limma's targets files: what was hybridized in each colour of an array."""

import re
from collections.abc import Mapping

import polars as pl

from ..messages import note
from .grid import key

_LIKE_A_REFERENCE = re.compile(
    r"(?<![a-z])(ref(erence)?([dr]na)?|pool(ed)?|control|ctrl|wild.?type|wt|common|universal)"
    r"(?![a-z])"
)


def dyes(columns: Mapping[str, pl.Series]) -> tuple[pl.Series, pl.Series] | None:
    """The Cy3 and Cy5 columns in lower case, if there are both."""
    named = {key(name): cells for name, cells in columns.items()}
    if "cy3" not in named or "cy5" not in named:
        return None
    return named["cy3"].str.to_lowercase(), named["cy5"].str.to_lowercase()


def possible_references(green: pl.Series, red: pl.Series) -> list[str]:
    """What every array holds, the first array's green one first.

    Two names qualify if there is one specimen, unless just one of them is named like a reference.
    """
    pairs = [(g, r) for g, r in zip(green, red, strict=True) if g and r]
    first = dict.fromkeys(pairs[0]) if pairs else ()
    common = [name for name in first if all(name in pair for pair in pairs)]
    return list(filter(_LIKE_A_REFERENCE.search, common)) or common


def with_target(columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """A sheet's columns, and `target` if it is a targets file: what is not the reference."""
    colours = dyes(columns)
    if not colours or "target" in map(key, columns):
        return columns
    references = possible_references(*colours)
    if len(references) > 1:
        note(
            f"Either {references[0]!r} or {references[1]!r} may be the reference, so `target` is "
            "not set. If you need it, add a column of that name to the sheet."
        )
    if len(references) != 1:
        return columns
    typed = {key(name): cells for name, cells in columns.items()}
    is_swap = (colours[1] == references[0]).fill_null(False)
    return columns | {"target": typed["cy3"].zip_with(is_swap, typed["cy5"])}
