"""The report of `transcripts`."""

import numpy as np
import polars as pl

from ...warehouse.messages import count
from .figures import BLUE, figure, name_rows, plain_numbers
from .genome import draw_region
from .page import Page, sql
from .regions import regions

LENGTHS = {"length": "Transcript length", "utr5": "5′ UTR", "utr3": "3′ UTR"}
BINS = 40
PICKED = "This stretch has the most types of transcript. To draw another, give --region."


def transcripts(page: Page) -> None:
    page.title = "Transcripts"
    for number, region in enumerate(places := regions(page), 1):
        page.section(f"Region {region}", "" if page.view.region else PICKED)
        draw_region(page, region, f"-{number}" if len(places) > 1 else "")
    page.section("Types and lengths")
    types = page.table("Transcripts by type", sql("transcript_types"))
    if types.height:
        _types(page, types)
        _lengths(page, page.frame(sql("transcript_lengths")))
    page.section("Checks")
    page.table("Signal and noise at each stage, in log2 units", sql("stage_snr"))
    page.table("Genes by the strand that has more signal", sql("strand_checks"))
    page.table("Annotated regions that were offered for training", sql("training_regions"))
    query = "SELECT count(DISTINCT gene) AS genes FROM transcript_genes WHERE run = $run"
    genes = page.row(query)["genes"]
    listed = ", ".join(f"{number:,} {name}" for name, number, *_ in types.rows())
    page.answer = (
        f"Found {count(sum(types['transcripts']), 'transcript')}{f' ({listed})' if listed else ''}"
        f". They hold {count(genes, 'gene')}, and "
        f"{page.metrics()['expressed_share']:.0%} of the probes or bins are expressed."
    )


def _types(page: Page, types: pl.DataFrame) -> None:
    axes = figure(page, "types", "Transcripts by type.", 0.8 + 0.28 * types.height, 6).subplots()
    bars = axes.barh(range(types.height), types["transcripts"], color=BLUE)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    name_rows(axes, types["type"])
    axes.set_xlabel("Transcripts")
    axes.locator_params(axis="x", integer=True)


def _lengths(page: Page, lengths: pl.DataFrame) -> None:
    caption = (
        "Lengths of transcripts, and of the untranslated regions of those that hold genes. The "
        "last bar of a UTR's histogram takes in the longest 5%."
    )
    grid = figure(page, "lengths", caption, 2.6).subplots(1, len(LENGTHS))
    for axes, (column, title) in zip(grid, LENGTHS.items(), strict=True):
        values = lengths[column].drop_nulls().to_numpy()
        axes.set(title=title, xlabel="Length (bases)", ylabel="Transcripts")
        if not len(values):
            continue
        if column == "length":
            edges = np.geomspace(min(values.min(), 100), max(values.max(), 1000) + 1, BINS)
            axes.set(xscale="log", xlabel="Length (bases, log scale)")
        else:
            edges = np.arange(BINS + 1) * (np.quantile(values, 0.95) // BINS + 1)
        counts = np.histogram(np.minimum(values, edges[-1]), edges)[0]
        axes.stairs(counts, edges, fill=True, color=BLUE)
        axes.set_title(f"{title}: median {np.median(values):,.0f}")
        axes.locator_params(axis="y", integer=True)
        plain_numbers(axes.xaxis)
