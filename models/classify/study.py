"""A question about a dataset, turned into labelled samples and a way to hold them out."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from ...transforms.arrays.swaps import refuse_outdated_swaps
from ...transforms.features import build_features
from ...warehouse.datasets import as_numbers, attribute, listed_attributes, select
from ...warehouse.matrices import feature_attributes, feature_columns, pivot
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.provenance import Plan
from ...warehouse.readers.numbers import MISSING
from ...warehouse.store import Run, Warehouse
from . import labels as labelling
from .array_types import Floats
from .copied_choices import refuse_copied_panel
from .copies import with_copies
from .evaluation import Design
from .folds import mixed
from .labels import numbered
from .preparation import FOR_ABUNDANCES
from .samples import ATTRIBUTE, Samples

MOST_SAMPLES = 20_000
JACKKNIFE_GROUPS = 100  # with more groups the default is k-fold, unless a jackknife is cheap
CHEAP_JACKKNIFE_GROUPS = 1000
FOLDS = 10
FOLDS_TO_AVERAGE = 3  # few enough that replicates of an isolate meet in a fold


@dataclass(frozen=True, kw_only=True)
class Question:
    """The options that every classifying command shares. Lists have commas between."""

    label: str
    group: str | None = None
    independent: bool = False
    paired: bool = False
    where: str | None = None
    features: str | None = None
    missing: str | None = None
    relabel: list[str] | None = None
    covariates: str | None = None
    cv: str | None = None
    folds: int | None = None
    repeats: int | None = None
    seed: int = 0
    average_by: str | None = None
    interval: str = "wilson"

    def __post_init__(self) -> None:
        if bool(self.group) == self.independent:
            raise UserError(
                "Give either --group or --independent. Replicates of one specimen on both sides "
                "of a split make accuracy look far better than it is. Name the attributes that "
                "replicates share, as in --group site,date, or state that there are no "
                "replicates with --independent."
            )
        if self.cv == "jackknife" and (self.folds or self.repeats):
            raise UserError("--folds and --repeats belong to --cv kfold, not to the jackknife.")


@dataclass(frozen=True)
class Study:
    question: Question
    features: Run
    sources: list[Run]  # where its attributes come from
    described: pl.DataFrame  # the attributes of its samples, in their order
    labels: pl.Series
    groups: pl.Series
    pools: pl.Series | None
    columns: pl.DataFrame  # marker and feature; no marker for a numeric attribute
    samples: Samples

    @property
    def classes(self) -> pl.Series:
        """Their names, by number."""
        return self.labels.unique().sort()

    @property
    def markers(self) -> list[str]:
        """Their names, by number."""
        return self.columns["marker"].drop_nulls().unique().sort().to_list()

    def design(self, *, cheap_jackknife: bool = False) -> Design:
        """How to hold samples out: as asked, or else by jackknife where that is affordable."""
        asked, groups = self.question, self.groups.n_unique()
        pools = None if self.pools is None else numbered(self.pools)
        spread_out = pools is not None and mixed(self.samples.groups, pools).any()
        affordable = groups <= (CHEAP_JACKKNIFE_GROUPS if cheap_jackknife else JACKKNIFE_GROUPS)
        unstated = not (asked.cv or asked.folds or asked.repeats)
        if asked.cv == "jackknife" or (unstated and affordable and not spread_out):
            if pools is not None and groups == len(pools):
                raise UserError(
                    "A jackknife of single samples leaves nothing to average. Add --folds."
                )
            return Design(pools=pools, seed=asked.seed)
        if (asked.folds or 0) > groups:
            raise UserError(f"--folds {asked.folds} is more than the {groups} groups. Give fewer.")
        folds = asked.folds or min(groups, FOLDS_TO_AVERAGE if spread_out else FOLDS)
        return Design(folds, asked.repeats or 1, pools, asked.seed)

    def plan(
        self, kind: str, design: Design, parameters: dict[str, Any], name: str | None, *inputs: Run
    ) -> Plan:
        """The plan of a run that answers this question with these further parameters."""
        resolved = {
            "label": self.labels.name,
            "features": self.features.name,
            "cv": "kfold" if design.folds else "jackknife",
            "folds": design.folds,
            "repeats": design.repeats,
        }
        return Plan(
            kind=kind,
            dataset=self.features.dataset,
            parameters=asdict(self.question) | resolved | parameters,
            seed=design.seed,
            inputs=[self.features, *self.sources, *inputs],
            name=name,
            hint=self.labels.name,
        )

    def check_transform(self, transform: str) -> None:
        if transform in FOR_ABUNDANCES and not self.samples.abundances:
            raise UserError(
                f"--transform {transform} is for abundances, and these features are intensities. "
                "Use none, range or standard."
            )


def load_study(warehouse: Warehouse, dataset: str, question: Question) -> Study:
    """Load the labelled samples, refusing a design that cannot be evaluated."""
    features = _feature_run(warehouse, dataset, question)
    described, sources = feature_attributes(warehouse, features)
    described = _labelled(select(warehouse, described, question.where), question.label)
    labels = attribute(described, question.label, "--label")
    labels = labelling.relabelled(labels, question.relabel or ())
    labelling.check_classes(labels)
    question = _with_specimens_whole(question, described, labels)
    groups = described["sample"]
    if question.group:
        groups = labelling.joined(described, question.group, "--group")
    labelling.check_groups(labels, groups, paired=question.paired)
    abundances, pools = features.parameters["data"] == "profiles", None
    if question.average_by:
        pools = labelling.pooled(
            described, question.average_by, labels, groups, arrays=not abundances
        )
    if coarser := labelling.coarser_groupings(described, labels, groups):
        note(f"For a harder test, --group could hold out more at a time: {some(coarser)}.")

    columns = feature_columns(warehouse, features)
    extra = _covariates(described, question.covariates, labels.name)
    columns = pl.concat(
        [columns, pl.DataFrame({"feature": extra}, {"feature": pl.String})], how="diagonal"
    )
    values = load_values(warehouse, features, described, columns)
    groups = with_copies(warehouse, features, described["sample"], values, groups)
    labelling.check_groups(labels, groups, paired=True)
    markers = marker_numbers(columns)
    samples = Samples(values, numbered(labels), numbered(groups), markers, abundances)
    return Study(question, features, sources, described, labels, groups, pools, columns, samples)


def load_values(
    warehouse: Warehouse, features: Run, described: pl.DataFrame, columns: pl.DataFrame
) -> Floats:
    """The matrix of these samples and columns: features first, then numeric attributes."""
    values = pivot(
        warehouse,
        "SELECT sample, marker, feature, value FROM features",
        [features],
        rows=described.select("sample"),
        columns=columns.select("marker", "feature"),
        absent=0.0,
    )
    for position in columns["marker"].is_null().arg_true():
        values[:, position] = _numbers(described, columns["feature"][position]).to_numpy()
    return values


def marker_numbers(columns: pl.DataFrame) -> np.ndarray:
    ranks = columns["marker"].rank("dense").cast(pl.Int64) - 1
    return ranks.fill_null(ATTRIBUTE).to_numpy()


def _feature_run(warehouse: Warehouse, dataset: str, question: Question) -> Run:
    if question.features is None:
        return build_features(
            warehouse, dataset, options={"missing": question.missing}, where=question.where
        )
    run = warehouse.run(question.features, "features")
    if run.dataset != dataset:
        raise UserError(
            f"--features {run.name} is of the dataset {run.dataset!r}, not {dataset!r}."
        )
    if question.missing:
        raise UserError(f"--missing was settled when {run.name} was built. Give it to `features`.")
    refuse_copied_panel(warehouse, run, question.label)
    refuse_outdated_swaps(warehouse, run)
    return run


def _with_specimens_whole(
    question: Question, described: pl.DataFrame, labels: pl.Series
) -> Question:
    """Samples that are averaged as one of a class's several specimens are not independent."""
    names = question.average_by
    if not (names and question.independent) or labelling.names_label(names, labels):
        return question
    pools = labelling.joined(described, names, "--average-by")
    if not labels.n_unique() < pools.n_unique() < len(pools):
        return question
    note(f"Samples that share {names} are replicates, so they are held out together.")
    return replace(question, group=names, independent=False)


def _labelled(described: pl.DataFrame, label: str) -> pl.DataFrame:
    labels = attribute(described, label, "--label")
    if lacking := described["sample"].filter(labels.is_null()).to_list():
        note(f"Left out {count(len(lacking), 'sample')} with no {labels.name}: {some(lacking)}.")
    if blank := labels.filter(labels.str.to_lowercase().is_in(MISSING)).unique().sort().to_list():
        note(
            f"The label {some(blank)} is a class here. If it means unknown, exclude it by --where."
        )
    if labels.count() > MOST_SAMPLES:
        raise UserError(
            f"{labels.count():,} samples are past the limit of {MOST_SAMPLES:,} for training. "
            "Select fewer with --where."
        )
    return described.filter(labels.is_not_null())


def _covariates(described: pl.DataFrame, listed: str | None, label: str) -> list[str]:
    columns = listed_attributes(described, listed, "--covariates") if listed else []
    names = [column.name for column in columns]
    if label in names:
        raise UserError(f"--covariates: {label} is the label, so it cannot also be an input.")
    return list(dict.fromkeys(names))


def _numbers(described: pl.DataFrame, name: str) -> pl.Series:
    column = attribute(described, name, "--covariates")
    numbers = as_numbers(column)
    if numbers is None:
        cells = column.drop_nulls().unique().sort()
        text = next((cell for cell in cells if as_numbers(pl.Series([cell])) is None), cells[0])
        raise UserError(f"--covariates: {name} must hold numbers, and holds {text!r}.")
    return numbers
