"""Checks that the genes lie where the signal is: on the right strand of the right genome."""

import numpy as np
import polars as pl

from ...warehouse.messages import UserError, note, some
from . import spans
from .prepare import Prepared

LEAST_Z = 2.5  # of the sign test for a swap
TIE = 1e-6
LEAST_VOTES = 200  # genes, to judge whether an annotation fits
CHANCE, DOUBTFUL = 0.65, 0.85  # shares of genes with more signal on their own strand


def check_strands(prepared: Prepared, samples: list[str], *, swap: bool) -> pl.DataFrame:
    """Return each sample's votes of genes, or refuse tracks that do not follow the genes."""
    axis = prepared.signals.axis
    own = np.searchsorted(axis, prepared.gene_spans)
    facing = np.searchsorted(axis, prepared.layout.facing(prepared.gene_spans))

    def contrast(signal: np.ndarray) -> np.ndarray:
        difference = spans.means(signal, own) - spans.means(signal, facing)
        return difference[np.abs(difference) > TIE]

    contrasts = dict(zip(samples, map(contrast, prepared.signals.raw.T), strict=True))
    votes = {name: (int((c > 0).sum()), int((c < 0).sum())) for name, c in contrasts.items()}
    _require_unswapped(votes, swap=swap)
    _require_fit(contrast(prepared.signals.pooled))
    rows = [(sample, *pair) for sample, pair in votes.items()]
    return pl.DataFrame(rows, ["sample", "sense_genes", "antisense_genes"], orient="row")


def _swapped(sense: int, antisense: int) -> bool:
    """Say whether clearly more genes vote for the other strand."""
    return antisense > 1.5 * sense and antisense - sense > LEAST_Z * np.sqrt(sense + antisense)


def _require_unswapped(votes: dict[str, tuple[int, int]], *, swap: bool) -> None:
    if wrong := [sample for sample in votes if _swapped(*votes[sample])]:
        sense, antisense = votes[wrong[0]]
        if right := [sample for sample in votes if _swapped(*votes[sample][::-1])]:
            remedy = (
                f"It is the other way round in {some(right)}: ingest one of the two sets again, "
                "with the other --strand."
            )
        else:
            remedy = f"Run again {'without' if swap else 'with'} --swap-strands."
        raise UserError(
            f"The strands of {some(wrong)} look swapped: in {wrong[0]}, {antisense:,} genes have "
            f"more signal on the opposite strand and {sense:,} on their own. {remedy}"
        )


def _require_fit(contrast: np.ndarray) -> None:
    """Refuse genes that agree with the strands no better than chance, and doubt a poor fit.

    Silent genes vote at random, so the tenth with the greatest contrast must fail too.
    """
    if len(contrast) < LEAST_VOTES:
        return
    clearest = contrast[np.argsort(-np.abs(contrast))[: len(contrast) // 10]]
    agreeing = np.mean(clearest > 0)
    evidence = (
        f"Of the {len(clearest):,} genes whose strands differ most, only {agreeing:.0%} have more "
        "signal on their own."
    )
    if max(agreeing, np.mean(contrast > 0)) < CHANCE:
        raise UserError(
            f"The tracks do not follow the genes. {evidence} Ingest the annotation of the assembly "
            "that the tracks were mapped to. If the library is not strand-specific, ingest its "
            "files as another dataset, each with --strand none and a --sample of its own."
        )
    if agreeing < DOUBTFUL:
        note(f"{evidence} Is the annotation of the assembly that the tracks were mapped to?")
