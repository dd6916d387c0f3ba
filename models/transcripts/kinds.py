"""Types transcripts against the annotation, and finds their genes and untranslated regions."""

import numpy as np
import polars as pl

from ...transforms.tracks import spans
from ...transforms.tracks.prepare import Prepared

SMALL = 300  # bases; too short for a protein of 100 residues
SMALL_RNA_GENE = "ncRNA"


def describe(prepared: Prepared, found: np.ndarray) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a row for each span of `found`, in that order, and a row for each member gene."""
    members = _members(prepared, found)
    lead, trail = pl.col("first") - pl.col("own_first"), pl.col("own_last") - pl.col("last")
    by_transcript = members.group_by("index").agg(
        genes=pl.len(),
        gene_strand=pl.col("strand").first(),
        lead=lead.min().clip(0),
        trail=trail.min().clip(0),
        backwards=pl.col("backwards").first(),
        small_gene=(pl.col("type") == SMALL_RNA_GENE).all(),
    )
    rows = (
        prepared.layout.locate(found)
        .with_row_index()
        .with_columns(antisense=_antisense(prepared, found), length=spans.lengths(found))
        .join(by_transcript, on="index", how="left", maintain_order="left")
        .with_columns(pl.col("genes").fill_null(0), strand=pl.coalesce("gene_strand", "strand"))
    )
    order = pl.struct("sequence", "start_pos", "strand", "end_pos").rank("ordinal")
    digits = len(str(len(found)))
    rows = rows.select(
        "sequence",
        "strand",
        "start_pos",
        "end_pos",
        "genes",
        transcript="T" + order.cast(pl.String).str.zfill(digits),
        type=_type(),
        utr5=pl.when("backwards").then("trail").otherwise("lead"),
        utr3=pl.when("backwards").then("lead").otherwise("trail"),
    )
    along = pl.when("backwards").then(-pl.col("last")).otherwise("first")
    members = members.select(
        "gene",
        "name",
        transcript=rows["transcript"].gather(members["index"]),
        position=along.rank("ordinal").over("index"),
    )
    return rows, members


def _members(prepared: Prepared, found: np.ndarray) -> pl.DataFrame:
    """Return the genes that a transcript shares half of the shorter with, on their main strand."""
    index, gene, shared = spans.overlaps(found, prepared.gene_spans)
    members = prepared.genes[gene].with_columns(
        index=pl.Series(index, dtype=pl.UInt32),
        shared=shared,
        own_first=found[index, 0],
        own_last=found[index, 1],
        backwards=(pl.col("strand") == "-") & (not prepared.layout.stranded),
    )
    shorter = np.minimum(spans.lengths(found)[index], spans.lengths(prepared.gene_spans)[gene])
    members = members.filter(2 * shared >= shorter)
    balance = pl.when("backwards").then(-pl.col("shared")).otherwise("shared").sum().over("index")
    return members.filter(pl.col("backwards") == (balance < 0))


def _antisense(prepared: Prepared, found: np.ndarray) -> np.ndarray:
    """Mark the spans of which at least half faces genes on the other strand."""
    index, _, shared = spans.overlaps(found, prepared.layout.facing(prepared.gene_spans))
    return 2 * np.bincount(index, shared, len(found)) >= spans.lengths(found)


def _type() -> pl.Expr:
    genes = pl.col("genes")
    return (
        pl.when(genes > 1)
        .then(pl.lit("operon"))
        .when("small_gene")
        .then(pl.lit("small RNA"))
        .when(genes == 1)
        .then(pl.lit("single gene"))
        .when("antisense")
        .then(pl.lit("antisense"))
        .when(pl.col("length") < SMALL)
        .then(pl.lit("small RNA"))
        .otherwise(pl.lit("novel"))
    )
