"""Classes, groups and pools from attributes, and the designs that cannot be evaluated."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ...warehouse.datasets import as_numbers, combined, listed_attributes
from ...warehouse.messages import UserError, count, some
from .array_types import Ints
from .folds import class_groups, mixed
from .samples import codes

MOST_CLASSES = 500


def numbered(names: pl.Series) -> Ints:
    """Number names 0, 1, … in sorted order."""
    return names.rank("dense").to_numpy().astype(np.int64) - 1


def joined(described: pl.DataFrame, names: str, option: str) -> pl.Series:
    """The values of the attributes listed in an option, as one name for each sample."""
    parts = listed_attributes(described, names, option)
    for part in parts:
        if lacking := described["sample"].filter(part.is_null()).to_list():
            raise UserError(
                f"{option}: {part.name} is missing for {count(len(lacking), 'sample')}: "
                f"{some(lacking)}. Add it with `microprint ingest samples`, or leave them out "
                f"with --where '\"{part.name}\" IS NOT NULL'."
            )
    values = combined(parts)
    alike = combined([_folded(part) for part in parts])
    alike = alike.str.replace_all(r"(^|/)0+(\d)", "$1$2")  # spreadsheets drop the zeros
    return values.to_frame("value").select(pl.first("value").over(alike)).to_series()


def relabelled(labels: pl.Series, rules: Sequence[str], *, strict: bool = True) -> pl.Series:
    """Apply rules of the form OLD[,OLD…]=NEW. If `strict`, each OLD must be a label."""
    known, renamed = labels.drop_nulls().unique().sort().to_list(), {}
    for rule in rules:
        listed, _, new = (part.strip() for part in rule.rpartition("="))
        if not (listed and new):
            raise UserError(f"--relabel {rule!r} is not of the form OLD,OLD=NEW.")
        for old in [listed] if listed in known else map(str.strip, listed.split(",")):
            if strict and old not in known:
                raise UserError(f"--relabel: {old!r} is not among the labels: {some(known)}.")
            if renamed.setdefault(old, new) != new:
                raise UserError(f"--relabel gives {old!r} two new names. Keep one.")
    return labels.replace(renamed)


def check_classes(labels: pl.Series) -> None:
    """Refuse too few classes, too many, and two spellings of one."""
    names = labels.unique().sort()
    if len(names) < 2:
        raise UserError(
            f"--label {labels.name} needs two classes or more; these samples have {some(names)}."
        )
    if len(names) > MOST_CLASSES:
        raise UserError(
            f"--label {labels.name} has {len(names):,} classes, past the limit of {MOST_CLASSES}. "
            "Merge them with --relabel, or select some with --where."
        )
    folded = _folded(names)
    for spelling in folded.filter(folded.is_duplicated()).head(1):
        first, second = names.filter(folded == spelling).head(2)
        raise UserError(
            f"The labels {first!r} and {second!r} differ only by case, spaces or a .0. If they are "
            f"one class, mend the sheet or add --relabel '{second}={first}'; if not, rename one."
        )


def check_groups(labels: pl.Series, groups: pl.Series, *, paired: bool) -> bool:
    """Refuse a class that cannot be held out, and a stray label inside a group.

    Where at least half of the groups hold several classes, the design is taken to be paired.
    Returns whether any group holds several.
    """
    classes, numbers = numbered(labels), numbered(groups)
    several = mixed(classes, numbers)
    if 0 < several.mean() < 0.5 and not paired:
        names = groups.unique().sort().filter(several)
        examples = [f"{g} ({some(labels.filter(groups == g).unique().sort())})" for g in names[:8]]
        raise UserError(
            f"{labels.name} varies within {len(names)} of {len(several)} groups: "
            f"{'; '.join(examples)}. Mend the labels or --group; if it is meant, add --paired."
        )
    alone = labels.unique().sort().filter(np.bincount(class_groups(classes, numbers)[0]) < 2)
    if len(alone):
        raise UserError(
            f"There is only one group of {count(len(alone), 'class', 'classes')}: {some(alone)}. "
            "With that group held out, nothing is left to learn the class from. Leave it out "
            "with --where, merge it with --relabel, or check --group."
        )
    return bool(several.any())


def coarser_groupings(described: pl.DataFrame, labels: pl.Series, groups: pl.Series) -> list[str]:
    """Values of --group that would keep these groups whole, and hold out more at a time."""
    classes, numbers, found = numbered(labels), numbered(groups), []
    for column in described.drop("sample"):
        measured = (as_numbers(column) is not None) and column.str.contains(r"\.").any()
        if measured or column.has_nulls() or mixed(values := numbered(column), numbers).any():
            continue  # an equal pH is chance, not a shared origin
        cells = codes(values * (classes.max() + 1) + classes)
        crossed = cells.max() > values.max()
        if crossed and cells.max() < numbers.max() and not mixed(classes, numbers).any():
            name, values = f"{labels.name},{column.name}", cells
        else:
            name = column.name
        if values.max() < numbers.max() and np.bincount(class_groups(classes, values)[0]).min() > 1:
            found.append(f"{name} ({values.max() + 1} groups)")
    return found


def _folded(names: pl.Series) -> pl.Series:
    """Less case and spaces, and the .0 that pandas gives to whole numbers beside a blank."""
    tidy = names.str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()
    return tidy.str.replace(r"^(-?\d+)\.0$", "$1")
