"""Tells a matrix's features from numbers that describe its samples, such as pH, by their names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from .grid import key

MOST_MEASUREMENTS = 40  # that a table is expected to have beside its features

# Anywhere in a short name, as in "Soil pH".
_MEASURES = re.compile(
    r"(?<![a-z0-9])(ph|temp|temperature|depth|salinity|moisture|latitude|longitude|elevation"
    r"|altitude|conductivity)(?![a-z0-9])"
)
_MOST_WORDS = 3  # of a short name
# As the whole name of a column, less any unit. In rows, some of these would be genes.
_DESIGN = re.compile(
    r"lat|long|day|week|month|year|date|time|timepoint|age|rep|replicate|plot|block|batch|site"
    r"|group|class|label|subject|treatment|dose|numotus|clay|silt|sand|length|height|weight|no|nr"
)
_UNIT = re.compile(r"[ _]*[(\[].*|_\w{1,3}$")
_SUMMARIES = ("total", "sum", "mean", "average")
_ANNOTATIONS = (*_SUMMARIES, "confidence", "size", "length", "no", "nr")
_BIN = re.compile(
    r"(x|trf|bin|bp|band|peak)?[\W_]?#[\W_]?([bgyrop]|bp)?( \(#\)|[._]#)?"
)  # or a repeat
_OTU = re.compile(r"(z?otu|asv)[\W_]?#")
_LEFTOVERS = re.compile(r"otu|asv|other|unassigned|unclassified|^[<>]")
_SERIES = 3  # the fewest names of one shape that make a series


def describes_samples(names: Sequence[str], *, in_columns: bool) -> np.ndarray:
    """Which would-be features have the name of a measurement, a summary or a study's design."""
    found = ~in_series(names)
    found[found] = [_is_known(n.casefold(), in_columns) for n in compress(names, found)]
    return found


def describes_features(names: Sequence[str]) -> np.ndarray:
    """Which would-be samples, in columns, annotate the features instead."""
    return np.array([key(name) in _ANNOTATIONS for name in names])


def in_series(names: Sequence[str]) -> np.ndarray:
    """Which names differ from several others only in their numbers."""
    shapes = _shapes(names)
    times = Counter(shapes)
    return np.array([times[shape] >= _SERIES for shape in shapes], bool)


def outside_bins(names: Sequence[str]) -> np.ndarray | None:
    """The few names among bins or OTUs, such as 101B or OTU_7. None if there is no such series."""
    shaped = _shapes(names)
    bins, otus = (np.array([bool(p.fullmatch(s)) for s in shaped], bool) for p in (_BIN, _OTU))
    odd = ~(bins | otus | np.array([bool(_LEFTOVERS.search(s)) for s in shaped], bool))
    is_series = bins.sum() >= _SERIES or otus.sum() >= max(_SERIES, odd.sum())
    return odd if is_series and odd.sum() <= MOST_MEASUREMENTS else None


def _shapes(names: Sequence[str]) -> list[str]:
    """The names in lower case, with # for each number."""
    lowered = pl.Series(names, dtype=pl.String).str.to_lowercase()
    return lowered.str.replace_all(r"\d+([.,]\d+)?", "#").to_list()


def _is_known(name: str, in_columns: bool) -> bool:
    bare = _UNIT.sub("", name)
    whole = key(bare)
    return bool(
        whole in _SUMMARIES
        or (in_columns and _DESIGN.fullmatch(whole))
        or (_MEASURES.search(bare) and len(re.findall(r"[^\W_]+", bare)) <= _MOST_WORDS)
    )
