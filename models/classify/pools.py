"""Which held-out samples `--average-by` may average.

Samples pooled by their label reach the classifier as one class, which no user of the model could
arrange, unless they are replicates of one isolate. No data can show that they are: it has to follow
from the declared groups, from the attributes, or from `--isolates`.
"""

import re
import shlex

import numpy as np
import polars as pl

from ...warehouse.messages import UserError, note, some
from .folds import mixed
from .labels import joined, numbered
from .question import Question

FEWEST_ISOLATES = 10  # a study of conditions, such as cases and controls, has fewer classes
_SPECIMEN = re.compile(
    r"(?i)(isolate|strain|specimen|subject|individual|clone)s?[\W_]*(id|name|no|number|code)?\W*"
)


def pooled(
    question: Question,
    described: pl.DataFrame,
    labels: pl.Series,
    groups: pl.Series,
    *,
    arrays: bool,
) -> pl.Series | None:
    """The pool of each sample, if the question averages those that share some attributes."""
    if not (names := question.average_by):
        return None
    pools = joined(described, names, "--average-by")
    classes, numbers = numbered(labels), numbered(groups)
    if several := pools.unique().sort().filter(mixed(classes, numbered(pools))).to_list():
        raise UserError(
            f"--average-by {names} would mix classes in {some(several)}. Average by an attribute "
            "that names the specimen."
        )
    if not _is_by_label(described, names, labels, pools):
        return pools
    if groups.is_duplicated().any() and not mixed(classes, numbers).any():
        return _within(pools, groups)
    if not question.isolates:
        _require_isolates(described, names, labels, arrays=arrays)
    return pools


def are_specimens(described: pl.DataFrame, names: str, labels: pl.Series) -> bool:
    """Whether the attributes `names` mark several specimens of a class, some with replicates."""
    pools = joined(described, names, "--average-by")
    finer = labels.n_unique() < pools.n_unique() < len(pools)
    return finer and not _is_by_label(described, names, labels, pools)


def _is_by_label(described: pl.DataFrame, names: str, labels: pl.Series, pools: pl.Series) -> bool:
    """Whether `names` are a code for the label, or include it and do not name the specimen too."""
    listed = {name.strip().casefold() for name in names.split(",")}
    specimens = set(map(str.casefold, _specimens_within_classes(described, labels)))
    by_name = labels.name.casefold() in listed and not listed & specimens
    return by_name or pools.n_unique() == labels.n_unique()


def _specimens_within_classes(described: pl.DataFrame, labels: pl.Series) -> list[str]:
    """The attributes that are named as a specimen would be, and take several values in a class."""
    classes = numbered(labels)
    return [
        column.name
        for column in described
        if _SPECIMEN.fullmatch(column.name) and mixed(numbered(column.fill_null("")), classes).any()
    ]


def _within(pools: pl.Series, groups: pl.Series) -> pl.Series:
    """Pools cut at the edges of groups, under the groups' names if that is all they are."""
    if not mixed(numbered(groups), numbered(pools)).any():
        return pools
    return pools + "/" + groups if mixed(numbered(pools), numbered(groups)).any() else groups


def _require_isolates(
    described: pl.DataFrame, names: str, labels: pl.Series, *, arrays: bool
) -> None:
    """Refuse to pool by the label, unless an attribute's name or the study's shape shows a library.

    A library has arrays of many classes, and no more replicates of each than it has classes.
    """
    matches = (_SPECIMEN.fullmatch(name.strip()) for name in (labels.name, *names.split(",")))
    called = {match[1].casefold() for match in matches if match}
    specimens = _specimens_within_classes(described, labels)
    if "isolate" in called or (called and not specimens):
        return
    sizes = np.bincount(numbered(labels))
    if arrays and not specimens and len(sizes) >= max(FEWEST_ISOLATES, np.median(sizes)):
        note(f"Taking each {labels.name} to be one isolate, whose replicates may be averaged.")
        return
    instead = "average by an attribute that names the specimen"
    if specimens:
        crossed = mixed(numbered(labels), numbered(described[specimens[0]].fill_null(""))).any()
        by = f"{labels.name},{specimens[0]}" if crossed else specimens[0]
        instead = f"give --average-by {shlex.quote(by)}"
    raise UserError(
        f"--average-by {names} would use the label to pool samples, which is fair only if each "
        f"{labels.name} is one isolate. If so, add --isolates. If not, {instead}, or leave out "
        "--average-by."
    )
