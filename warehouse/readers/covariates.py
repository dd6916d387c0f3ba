"""Tells measurements such as rainfall from the features of an abundance table, by their values.

docs/formats/tables.md states the rules.
"""

import re
from collections.abc import Sequence
from itertools import compress
from shlex import quote

import numpy as np

from ..messages import some
from .descriptive import MOST_MEASUREMENTS, in_series, outside_bins
from .grid import Grid

_TAXON = re.compile(
    r"\b[A-Z][a-z]{3,}(a|ae|i|[aeiouy]s|um|[eo]r|io|[aeiy]x|ops|oc)\b"  # Latin
    r"|^[A-Z][a-z]*[. ]+[a-z]{3,}(a|ae|i|[aeiouynr]s|um)\b"  # a binomial
    r"|^[A-Z]{2,}\W?\d|^\d|^\w{24}"  # SAR11, a bin, a hash or a sequence
    r"|\b[a-zD]( \d)?  |[;|]"  # a lineage, whose underscores are spaces here
    r"|(?i:\b(spp?|clade|group|cluster|others?|rare|rest|unknown|un(classifi|assign|cultur)ed)\b"
    r"|bacter|archae|phage|virus|chloroplast|mitochondri|metagenom|abundan)"
)
# These look like a taxon's name or code.
_CHEMICAL = re.compile(
    r"(?i)(N[OH][234]|[PS]O4|CO2|CH4|ammonium|phosphorus|calcium|magnesium|potassium|sodium|sulfur"
    r"|water|cover)(?![a-z0-9])"
)
_MOST_SAMPLES = 300  # that are looked at, evenly spaced
_FEWEST_SAMPLES = 5  # that show how a feature usually behaves
_FEWEST_SHARES = 4  # features, among which a total is sought
_FEWEST_COUNTS = 8  # above zero, that show that a table holds whole numbers
_SPARSE = 0.3  # a table's share of zeros
_STEADY = 0.4  # a feature's standard deviation over its mean
_SIGNS_TO_ASK = 3
_ROUNDING = 0.02  # how far rounded shares may sum from their total
_BEYOND_ROUNDING = 5  # times what rounding explains
_MOST_TRIED = 500  # single features, as the one that spoils a total


def covariates(
    grid: Grid, names: Sequence[str], is_feature: np.ndarray, values: np.ndarray, *, in_rows: bool
) -> np.ndarray:
    """Which of the would-be features are plainly measurements. Raises if others may be.

    `values` are samples × would-be features, and `in_rows` says where the table has its samples.
    """
    features = list(compress(names, is_feature))
    if in_rows and (odd := outside_bins(features)) is not None:
        return odd
    values = values[:: len(values) // _MOST_SAMPLES + 1]
    values = np.nan_to_num(values[~np.isnan(values).all(axis=1)], copy=False)
    plain, suspects = _judge(_named_like_taxa(features), values, _enclosed(is_feature))
    if doubtful := list(compress(features, suspects & ~plain)):
        every, least = (quote(",".join(compress(features, m))) for m in (plain | suspects, plain))
        raise grid.error(
            None,
            f"the values of {some(map(repr, doubtful))} are unlike the other abundances. If they "
            f"describe the samples, list them and any others: --attributes {every}. If they are "
            f"taxa, add --attributes {least}.",
        )
    return plain


def _judge(
    like_taxon: np.ndarray, values: np.ndarray, is_enclosed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The features of samples × features that are plainly measurements, and those that may be."""
    if not len(values):
        return np.zeros_like(like_taxon), np.zeros_like(like_taxon)
    is_dense = 2 * np.count_nonzero(values, axis=0) > len(values)
    if (outside := _outside_total(values, is_dense)) is not None:
        return outside & is_dense & ~like_taxon, outside
    misfits = _fractions(values, is_dense) | _negatives(values)
    is_named_oddly = ~like_taxon & (like_taxon.mean() > 0.5)
    signs = _signs(values, is_named_oddly) + is_named_oddly + is_enclosed
    at_edge = is_enclosed | _at_edges(misfits | ((signs > 0) & ~like_taxon))
    is_ranked = (np.diff(values.sum(axis=0)) <= 0).all()  # so its first place says nothing
    signs += at_edge & (is_named_oddly | ~is_ranked)
    is_set_apart = is_enclosed & is_named_oddly & values.all(axis=0)
    plain = (misfits & is_dense & ~like_taxon & (at_edge | is_named_oddly)) | is_set_apart
    return plain, misfits | (~like_taxon & (signs >= _SIGNS_TO_ASK))


def _signs(values: np.ndarray, is_named_oddly: np.ndarray) -> np.ndarray:
    """How many traits of a measurement each feature has, if it is never zero.

    It may stand out for that, hardly vary, or outweigh all the others. So may a dominant taxon.
    """
    means, has_many = values.mean(axis=0), len(values) >= _FEWEST_SAMPLES
    traits = [
        is_named_oddly | (has_many and (values == 0).mean() > _SPARSE),
        has_many & (values.std(axis=0) < _STEADY * np.abs(means)),
        has_many & (2 * means > means.sum()),
    ]
    return np.sum(traits, axis=0) * values.all(axis=0)


def _named_like_taxa(names: Sequence[str]) -> np.ndarray:
    """Latin names, lineages, identifiers, and members of a series such as sp1, sp2 and sp3."""
    return np.array(
        [
            not _CHEMICAL.match(name) and bool(is_serial or _TAXON.search(name.replace("_", " ")))
            for name, is_serial in zip(names, in_series(names), strict=True)
        ]
    )


def _enclosed(is_feature: np.ndarray) -> np.ndarray:
    """The features that descriptions cut off from a much longer run of features."""
    runs = np.cumsum(~is_feature)[is_feature]
    lengths = np.bincount(runs)
    return 2 * lengths[runs] < lengths.max()


def _at_edges(marks: np.ndarray) -> np.ndarray:
    """The marks that run unbroken from the first feature, or to the last."""
    return np.logical_and.accumulate(marks) | np.logical_and.accumulate(marks[::-1])[::-1]


def _fractions(values: np.ndarray, is_dense: np.ndarray) -> np.ndarray:
    """The few features with fractions among whole counts, unless rare ones have them too."""
    fractions = np.count_nonzero(values != np.rint(values), axis=0)
    counts = np.count_nonzero(values, axis=0)[fractions == 0]
    found = fractions > 0
    are_few = found.sum() <= min(MOST_MEASUREMENTS, np.count_nonzero(counts) / 2)
    are_dense = 2 * (found & is_dense).sum() > found.sum()
    is_counted = are_few and are_dense and counts.sum() >= _FEWEST_COUNTS
    return is_counted & (fractions >= min(2, len(values)))


def _negatives(values: np.ndarray) -> np.ndarray:
    """The few features with various negative values. A single value may be a code for missing."""
    found = np.zeros(values.shape[1], bool)
    signed = np.flatnonzero(values.min(axis=0) < 0)
    if len(signed) <= min(MOST_MEASUREMENTS, len(found) / 3):
        found[signed] = [len(np.unique(cells[cells < 0])) > 1 for cells in values.T[signed]]
    return found


def _outside_total(values: np.ndarray, is_dense: np.ndarray) -> np.ndarray | None:
    """The fewest features without which every sample sums to 1, 100 or one sequencing depth.

    They are sought at both edges, and one at a time between. None if there is no such total.
    """
    samples, features = values.shape
    if samples < 2 or features < _FEWEST_SHARES:
        return None
    most, totals = min(MOST_MEASUREMENTS, features // 2), values.sum(axis=1)
    trials = [
        np.r_[:first, features - (size - first) : features]
        for size in range(most + 1)
        for first in range(size + 1)
    ]
    trials += list(np.flatnonzero(is_dense)[:_MOST_TRIED, None])
    sums = [totals - values[:, left_out].sum(axis=1) for left_out in trials]
    errors = np.array(list(map(_distance_from_total, sums)))
    if errors.min() > _ROUNDING:
        return None
    last_digit = np.diff(np.unique(np.append(values, 0))).min() / sums[errors.argmin()].max()
    if last_digit >= 1:  # counts that sum to 1 are no shares
        return None
    fits = errors <= _BEYOND_ROUNDING * max(errors.min(), min(last_digit, _ROUNDING), 1e-9)
    return np.isin(np.arange(features), min(compress(trials, fits), key=len))


def _distance_from_total(sums: np.ndarray) -> float:
    """The samples' largest relative distance from 1 or 100; none if they are rarefied counts."""
    low, high = sums.min(), sums.max()
    if 100 < low == high and len(sums) >= _FEWEST_SAMPLES:
        return 0.0
    return min(max(high - total, total - low) / total for total in (1, 100))
