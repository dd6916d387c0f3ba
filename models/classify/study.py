"""A question about a dataset, turned into labelled samples and a way to hold them out."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import polars as pl

from ...transforms.arrays.swaps import refuse_outdated_swaps
from ...transforms.features import build_features
from ...warehouse.datasets import as_numbers, attribute, select
from ...warehouse.matrices import feature_attributes
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.provenance import Plan
from ...warehouse.readers.numbers import MISSING
from ...warehouse.store import Run, Warehouse
from . import labels as labelling
from .copied_choices import refuse_copied_panel
from .copies import with_copies
from .design import Design
from .inputs import are_abundances, as_samples, covariate_names, input_columns, load_values
from .labels import numbered
from .pools import are_specimens, pooled
from .preparation import FOR_ABUNDANCES
from .question import Question
from .samples import Samples

MOST_SAMPLES = 20_000


@dataclass(frozen=True)
class Study:
    question: Question
    features: Run
    sources: list[Run]  # where its attributes come from
    described: pl.DataFrame  # the attributes of its samples, in their order
    labels: pl.Series
    groups: pl.Series
    pools: pl.Series | None
    columns: pl.DataFrame  # of the inputs
    samples: Samples

    @property
    def classes(self) -> pl.Series:
        """Their names, by number."""
        return self.labels.unique().sort()

    def design(self, *, cheap_jackknife: bool = False) -> Design:
        pools = None if self.pools is None else numbered(self.pools)
        return self.question.design(self.samples.groups, pools, cheap_jackknife=cheap_jackknife)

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
    question, groups = _grouped(question, described, labels)
    pools = pooled(question, described, labels, groups, arrays=not are_abundances(features))

    covariates = covariate_names(described, question.covariates, labels.name)
    columns = input_columns(warehouse, features, covariates)
    values = load_values(warehouse, features, described, columns)
    groups = with_copies(warehouse, features, described["sample"], values, groups)
    labelling.check_groups(labels, groups, paired=True)
    samples = as_samples(features, values, labels, groups, columns)
    return Study(question, features, sources, described, labels, groups, pools, columns, samples)


def _grouped(
    question: Question, described: pl.DataFrame, labels: pl.Series
) -> tuple[Question, pl.Series]:
    """The question as it is answered, and each sample's group.

    Samples that are averaged as one of a class's several specimens are not independent.
    """
    averaged = question.average_by
    if averaged and question.independent and are_specimens(described, averaged, labels):
        note(f"Samples that share {averaged} are replicates, so they are held out together.")
        question = replace(question, group=averaged, independent=False)
    groups = described["sample"]
    if question.group:
        groups = labelling.joined(described, question.group, "--group")
    is_paired = labelling.check_groups(labels, groups, paired=question.paired)
    if is_paired and not question.paired:
        note(
            "Groups hold several classes, so the design is taken to be paired. If "
            f"{question.group} only numbers the replicates, give --group what they share instead."
        )
    if coarser := labelling.coarser_groupings(described, labels, groups):
        note(f"For a harder test, --group could hold out more at a time: {some(coarser)}.")
    return question, groups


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


def _labelled(described: pl.DataFrame, label: str) -> pl.DataFrame:
    labels = attribute(described, label, "--label")
    # Among words, NA may be North America, and null a mutant.
    unknown = MISSING if as_numbers(labels) is not None else set(MISSING) - {"na", "null"}
    labels = labels.set(labels.str.to_lowercase().is_in(list(unknown)).fill_null(False), None)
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
