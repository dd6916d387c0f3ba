"""Tells a matrix's features from numbers that describe its samples, such as pH, by their names."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .grid import key

# Anywhere in a short name, as in "Soil pH".
_MEASURES = re.compile(
    r"(?<![a-z0-9])(ph|temp|temperature|depth|salinity|moisture|latitude|longitude|elevation"
    r"|altitude|conductivity)(?![a-z0-9])"
)
# As the whole name of a column, less any unit. In rows, some of these would be genes.
_DESIGN = re.compile(
    r"lat|long|day|week|month|year|date|time|timepoint|age|rep|replicate|plot|block|batch|site"
    r"|group|class|label|subject|treatment|dose|numotus|clay|silt|sand|length|height|weight|no|nr"
)
_SUMMARIES = ("total", "sum", "mean", "average")
_ANNOTATIONS = (*_SUMMARIES, "confidence", "size", "length", "no", "nr")
_BIN = re.compile(r"(x|trf|bin|bp|band|peak)?[\W_]?#[\W_]?([bgyrop]|bp)?")
_OTU = re.compile(r"(z?otu|asv)[\W_]?#")
_LEFTOVERS = re.compile(r"otu|asv|other|unassigned|unclassified|^[<>]")
_MOST_ODD_NAMES = 40


def describes_samples(names: Sequence[str], *, in_columns: bool, numbered: bool) -> np.ndarray:
    """Which would-be features are not. If `numbered`, so are a few names among bins or OTUs."""
    lowered = [name.casefold() for name in names]
    shapes = [re.sub(r"\d+([.,]\d+)?", "#", name) for name in lowered]
    times = Counter(shapes)
    found = np.array(
        [
            times[shape] < 3 and _is_known(name, in_columns)
            for name, shape in zip(lowered, shapes, strict=True)
        ],
        bool,
    )
    if not (numbered and in_columns):
        return found
    bins, otus = (np.array([bool(p.fullmatch(s)) for s in shapes], bool) for p in (_BIN, _OTU))
    odd = ~(bins | otus | found | np.array([bool(_LEFTOVERS.search(n)) for n in lowered], bool))
    has_pattern = bins.sum() >= 3 or otus.sum() >= max(3, odd.sum())
    return found | odd if has_pattern and odd.sum() <= _MOST_ODD_NAMES else found


def describes_features(names: Sequence[str]) -> np.ndarray:
    """Which would-be samples, in columns, annotate the features instead."""
    return np.array([key(name) in _ANNOTATIONS for name in names])


def _is_known(name: str, in_columns: bool) -> bool:
    bare = re.sub(r"[ _]*[(\[].*|_\w{1,3}$", "", name)
    if key(bare) in _SUMMARIES or (in_columns and _DESIGN.fullmatch(key(bare))):
        return True
    return len(re.findall(r"[^\W_]+", bare)) <= 3 and bool(_MEASURES.search(bare))
