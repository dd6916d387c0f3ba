"""limma's targets files: what was hybridized in each colour of an array."""

import re
from collections.abc import Mapping

import polars as pl

from .grid import key

_LIKE_A_REFERENCE = re.compile(r"ref|pool|control|ctrl|wild|^wt$|common|universal", re.IGNORECASE)


def dyes(columns: Mapping[str, pl.Series]) -> tuple[pl.Series, pl.Series] | None:
    """The Cy3 and Cy5 columns in lower case, if there are both."""
    named = {key(name): cells for name, cells in columns.items()}
    if "cy3" not in named or "cy5" not in named:
        return None
    return named["cy3"].str.to_lowercase(), named["cy5"].str.to_lowercase()


def common_reference(green: pl.Series, red: pl.Series) -> str | None:
    """What every array holds. Of two, the one named like a reference, or the first green one."""
    pairs = [(g, r) for g, r in zip(green, red, strict=True) if g and r]
    common = [name for name in pairs[0] if all(name in pair for pair in pairs)] if pairs else []
    return next(filter(_LIKE_A_REFERENCE.search, common), next(iter(common), None))


def with_target(columns: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """A sheet's columns, and `target` if it is a targets file: what is not the reference."""
    colours = dyes(columns)
    reference = colours and common_reference(*colours)
    if not colours or not reference or "target" in map(key, columns):
        return columns
    typed = {key(name): cells for name, cells in columns.items()}
    is_swap = (colours[1] == reference).fill_null(False)
    return columns | {"target": typed["cy3"].zip_with(is_swap, typed["cy5"])}
