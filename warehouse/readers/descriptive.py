"""Tells a matrix's features from numbers that describe its samples, such as pH, by their names."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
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
# As a whole name, less any unit. In rows these may be genes, unless the rest are bins or OTUs.
_DESIGN = re.compile(
    r"lat|long|day|week|month|year|date|time|timepoint|age|rep|replicate|plot|block|batch|site"
    r"|group|class|label|subject|treatment|dose|clay|silt|sand|length|height|weight|no|nr"
    r"|numotus|numasvs"
)
# As a whole name too, and only among abundances: an array may have a probe for nitrate.
_ENVIRONMENT = re.compile(
    r"ph|rainfall|precipitation|humidity|turbidity|nitrate|nitrite|ammonium|phosphate|no3|nh4|po4"
)
# In brackets or after an underscore. Not any short ending, since Lat_pra is a species.
_UNIT = re.compile(
    r"[ _]*[(\[].*|_(\w\w?|\d+|mgl|pp[mt]|psu|pct|per|ntu|lbs|deg|sec|hrs|day|wks|yrs|min|max|avg"
    r"|num|tot|all)$"
)
_SUMMARIES = ("total", "sum", "mean", "average")
_ANNOTATIONS = re.compile(
    "|".join(_SUMMARIES) + r"|confidence|size|(seq|sequence)?length|no|nr|total(reads|counts?)"
    r"|(ncbi)?tax(on|onomy)?id|taxlevel|daughterlevels|observationsum"
    r"|blast(perc[a-z]+|evalue|alnlength)"
)
# Shapes of names, with # for each number. A repeated bin ends in " (2)" or ".1".
_BIN = re.compile(r"(x|trf|bin|bp|band|peak)?[\W_]?#[\W_]?([bgyrop]|bp)?( \(#\)|[._]#)?")
_OTU = re.compile(r"(z?otu|asv)[\W_]?#")
# OTUs too: QIIME 2's hashes, DADA2's sequences, and lineages, in which R turns ; into a point.
_UNNUMBERED_OTU = r"^x?[0-9a-f]{32}$|^[acgtn]{50,}$|^.*(;|__.+__).*$"
_LEFTOVERS = re.compile(
    r"otu|asv|(?<![a-z])other|unassigned|unclassified|unknown|^[<>]|^no.(blast.hit|hit|relative)"
    r"|^(rest|misc|rare|bacteria|archaea|eukaryota|chloroplast|mitochondria)$"
)
_TAXON = re.compile(
    r"(aceae|bacter|bacterium|bacillus|coccus|monas|myces|vibrio|[ ._]spp?)(?![a-z])"
    r"|(?<![a-z])[kdpcofgs]__|uncultured"
)
_SERIES = 3  # the fewest names of one shape that make a series


def describes_samples(names: Sequence[str], *, in_columns: bool, abundances: bool) -> np.ndarray:
    """Which would-be features have the name of a measurement, a summary or a study's design."""
    odd = ~_in_series(_shapes(names))
    bare = [_UNIT.sub("", name.casefold()) for name in compress(names, odd)]
    measures, design = np.zeros((2, len(names)), bool)
    measures[odd] = [_is_measure(name, abundances) for name in bare]
    design[odd] = [bool(_DESIGN.fullmatch(key(name))) for name in bare]
    if design.any() and not in_columns:
        design &= abundances and outside_bins(names)
    return measures | design


def describes_features(names: Sequence[str]) -> np.ndarray:
    """Which would-be samples, in columns, annotate the features instead."""
    return _matches(_ANNOTATIONS.fullmatch, list(map(key, names)))


def outside_bins(names: Sequence[str]) -> np.ndarray:
    """The few names that break a run of bins or OTUs, such as 101B or OTU_7.

    If some of those look like taxa, OTUs make no run, and bins only if they are the majority.
    """
    shapes = _shapes(names)
    bins, otus = _matches(_BIN.fullmatch, shapes), _matches(_OTU.fullmatch, shapes)
    odd = ~(bins | otus | _matches(_LEFTOVERS.search, shapes))
    others = list(compress(names, odd))
    if len(others) > MOST_MEASUREMENTS:
        return np.zeros_like(odd)
    fewest = max(_SERIES, len(others))
    are_bins = bins.sum() >= (fewest if named_like_taxa(others).any() else _SERIES)
    are_otus = otus.sum() >= fewest and not any(map(_TAXON.search, compress(shapes, odd)))
    return odd & (are_bins or are_otus)


def named_like_taxa(names: Sequence[str]) -> np.ndarray:
    """Plain names of taxa, leftovers such as Other, and members of a series such as sp1 to sp9."""
    shapes = _shapes(names)
    return (
        _in_series(shapes) | _matches(_TAXON.search, shapes) | _matches(_LEFTOVERS.search, shapes)
    )


def _matches(test: Callable[[str], object], shapes: list[str]) -> np.ndarray:
    return np.array([bool(test(shape)) for shape in shapes], bool)


def _in_series(shapes: list[str]) -> np.ndarray:
    """Which names differ from several others only in their numbers."""
    times = Counter(shapes)
    return np.array([times[shape] >= _SERIES for shape in shapes], bool)


def _shapes(names: Sequence[str]) -> list[str]:
    """The names in lower case, with # for each number."""
    lowered = pl.Series(names, dtype=pl.String).str.to_lowercase()
    lowered = lowered.str.replace(_UNNUMBERED_OTU, "otu#")
    return lowered.str.replace_all(r"\d+([.,]\d+)?", "#").to_list()


def _is_measure(bare: str, abundances: bool) -> bool:
    whole = key(bare)
    return bool(
        whole in _SUMMARIES
        or (abundances and _ENVIRONMENT.fullmatch(whole))
        or (_MEASURES.search(bare) and len(re.findall(r"[^\W_]+", bare)) <= _MOST_WORDS)
    )
