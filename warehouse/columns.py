"""Columns, as readers, analyses and writers make them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl


def coded(names: Sequence[str] | pl.Series, indexes: np.ndarray | pl.Series) -> pl.Series:
    """`names[indexes]` as an Enum, which is small and quick to write."""
    text = pl.Series(names, dtype=pl.String)
    return text.cast(pl.Enum(text.unique(maintain_order=True))).gather(indexes)


def all_finite(numbers: pl.Series) -> bool:
    """Whether each number is finite or NULL. NumPy is far quicker than Polars on short columns."""
    return np.count_nonzero(np.isfinite(numbers.to_numpy())) == numbers.count()


def distinct(names: list[str]) -> list[str]:
    """The names, with " (2)" and so on after each that repeats."""
    taken: dict[str, None] = {}
    times = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            times[name] += 1
            candidate = f"{name} ({times[name] + 1})"
        taken[candidate] = None
    return list(taken)
