"""What a classifying command was asked: the label, the samples, and how to hold them out."""

from dataclasses import dataclass

from ...warehouse.messages import UserError
from .array_types import Ints
from .design import Design
from .folds import mixed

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
    isolates: bool = False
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

    def design(self, groups: Ints, pools: Ints | None, *, cheap_jackknife: bool) -> Design:
        """How to hold samples out: as asked, or else by jackknife where that is affordable."""
        count = int(groups.max()) + 1
        pools_span_groups = pools is not None and mixed(groups, pools).any()
        affordable = count <= (CHEAP_JACKKNIFE_GROUPS if cheap_jackknife else JACKKNIFE_GROUPS)
        unstated = not (self.cv or self.folds or self.repeats)
        if self.cv == "jackknife" or (unstated and affordable and not pools_span_groups):
            if pools is not None and count == len(pools):
                raise UserError(
                    "A jackknife of single samples leaves nothing to average. Add --folds."
                )
            return Design(pools=pools, seed=self.seed)
        if (self.folds or 0) > count:
            raise UserError(f"--folds {self.folds} is more than the {count} groups. Give fewer.")
        folds = self.folds or min(count, FOLDS_TO_AVERAGE if pools_span_groups else FOLDS)
        return Design(folds, self.repeats or 1, pools, self.seed)
