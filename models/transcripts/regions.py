"""Training regions: drawn from the annotation, then screened by cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...transforms.tracks import spans
from ...warehouse.messages import UserError, count
from ..jobs import run_jobs
from . import hmsvm

LEAST_ACCURACY = 0.9
LEAST_KEPT = 0.25  # of each class, so that noisy data still has something to learn from
CHANCE = 0.5  # the accuracy under which a region would teach the wrong state
LEAST_REGIONS = 2
SHORTEST = 3  # probes

Trainer = Callable[[np.ndarray, np.ndarray, np.ndarray], hmsvm.Weights]


@dataclass(frozen=True)
class Regions:
    """Spans of probes, each with a label (1 for a gene) and its accuracy when held out."""

    spans: np.ndarray
    label: np.ndarray
    accuracy: np.ndarray
    kept: np.ndarray

    def kept_spans(self, label: int) -> np.ndarray:
        return self.spans[self.kept & (self.label == label)]


def draw(
    genes: np.ndarray, silent: np.ndarray, usable: np.ndarray, chains: np.ndarray, *, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the regions' spans and labels, in order, given the genes' spans of probes.

    Silent regions are chopped to `longest`, so that a transcript that the annotation lacks
    spoils only the piece that it lies in.
    """
    genic = spans.cover(genes, len(usable))
    expressed = spans.runs(genic & usable, np.append(chains, genes[:, 0]))
    found = np.vstack([expressed, spans.chop(spans.runs(silent & usable, chains), longest)])
    found = found[spans.lengths(found) >= SHORTEST]
    found = found[np.argsort(found[:, 0])]
    label = genic[found[:, 0]].astype(np.int8)
    gaps, coding = np.bincount(label, minlength=2)
    if min(gaps, coding) < LEAST_REGIONS:
        raise UserError(
            f"The probes cover {count(coding, 'gene')} and {count(gaps, 'region')} between genes, "
            f"and training needs {LEAST_REGIONS} of each. Ingest more of the genome, or label "
            "this data with a trained model (--model RUN)."
        )
    return found, label


def screen(
    features: np.ndarray,
    found: np.ndarray,
    label: np.ndarray,
    train: Trainer,
    *,
    folds: int,
    most: int,
    silent: np.ndarray | bool = False,
) -> Regions:
    """Score each region by a model trained without its fold, and keep those that score well.

    With `folds` of 0, each region is a fold. A model learns from about `most` probes of each
    class: one that saw few gaps would call every gene expressed. Probes known to be `silent` count
    as decoded so, since where all gaps are short a model can tell genes by their length alone.
    """
    labels = spans.cover(found[label == 1], len(features)).astype(np.int8)
    fold = np.argsort(np.argsort(label, kind="stable")) % (folds or len(found))
    jobs = []
    for each in range(fold.max() + 1):
        rest = [spans.thin(found[(fold != each) & (label == state)], most) for state in (0, 1)]
        jobs.append((features, labels, np.vstack(rest)))
    states = np.zeros_like(labels)
    for each, weights in enumerate(run_jobs(train, jobs, label="Screening regions")):
        states |= hmsvm.decode(weights, features, found[fold == each])
    accuracy = spans.means(np.where(silent, 0, states) == labels, found)
    kept = np.empty(len(found), bool)
    for members in (label == 0, label == 1):
        ranked = np.sort(accuracy[members])
        bar = np.clip(np.quantile(ranked, 1 - LEAST_KEPT), CHANCE, LEAST_ACCURACY)
        kept[members] = accuracy[members] >= min(bar, ranked[-LEAST_REGIONS])
    return Regions(found, label, accuracy, kept)
