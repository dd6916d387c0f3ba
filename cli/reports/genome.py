"""A region of a genome: its signal with states and boundaries, and its stages of processing."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from .figures import BLUE, GREY, MANY, VERMILION, figure, plain_numbers, segments, short
from .page import Page, sql
from .regions import Region

STRANDS = {"+": ("Plus strand", BLUE), "-": ("Minus strand", VERMILION), ".": ("Unstranded", BLUE)}
STAGES = {
    "reference": "DNA reference",
    "raw": "Raw RNA",
    "signal": "Normalized",
    "smoothed": "Smoothed (SVR)",
}
SILENT = "#b9bec6"
MOST_PROBES = 60_000  # that are drawn
MOST_BOUNDED = 150  # transcripts whose boundaries are drawn
LETTERS = 135  # of a label that fit across a figure


class _Shown(NamedTuple):
    region: Region
    strands: list[str]
    probes: pl.DataFrame
    genes: pl.DataFrame


def draw_region(page: Page, region: Region, suffix: str) -> None:
    """Add a region's two figures and its table to the section. `suffix` ends their names."""
    place = vars(region)
    probes, genes = (
        page.frame(sql("region_probes"), **place),
        page.frame(sql("region_genes"), **place),
    )
    step = max(-(-probes.height // MOST_PROBES), 1)
    probes = probes.gather_every(step)
    query = "SELECT DISTINCT strand FROM probe_profiles WHERE run = $run ORDER BY strand"
    strands = page.frame(query)["strand"].to_list()
    thinned = f" One probe in {step} is drawn." if step > 1 else ""
    shown = _Shown(region, strands, probes, genes)
    _states(page, shown, f"region{suffix}", thinned)
    _stages(page, shown, f"stages{suffix}")
    page.table("Transcripts in this region", sql("region_transcripts"), **place)


def _states(page: Page, shown: _Shown, name: str, remark: str) -> None:
    region, strands, probes, genes = shown
    caption = (
        "Normalized signal of each probe (or bin of coverage), in colour where it is expressed. "
        f"Shaded spans are transcripts, and arrows are annotated genes.{remark}"
    )
    made = figure(page, name, caption, 1.5 + 2.1 * len(strands))
    heights = [3, 1.2, 3][: len(strands) + 1]
    first, middle, *rest = made.subplots(len(heights), sharex=True, height_ratios=heights)
    transcripts = page.frame(sql("region_spans"), **vars(region))
    signal = probes["signal"].drop_nulls().to_numpy()
    low, high = np.quantile(signal, [0.001, 1]) if len(signal) else (0, 1)
    for strand, axes in zip(strands, (first, *rest), strict=True):
        (title, ink), own = STRANDS[strand], probes.filter(strand=strand)
        for expressed, colour in ((False, SILENT), (True, ink)):
            _dots(axes, own.filter(expressed=expressed), "signal", colour, probes.height)
        spans = transcripts if strand == "." else transcripts.filter(strand=strand)
        _transcripts(axes, spans, region, ink)
        axes.set(
            ylabel=f"{title}\nsignal (log2)", ylim=(low - 0.3, high + 0.45 * (high - low) + 0.3)
        )
    _genes(middle, genes, region)
    _position_axis(made.axes[-1], region)
    keys = {f"Expressed, {STRANDS[strand][0].lower()}": STRANDS[strand][1] for strand in strands}
    marks = [
        Line2D([], [], c=c, marker="o", ls="", label=k)
        for k, c in (keys | {"Silent": SILENT}).items()
    ]
    marks.append(Line2D([], [], c=GREY, marker="|", ms=10, ls="", label="Transcript boundary"))
    made.legend(handles=marks, loc="outside upper center", ncols=len(marks), fontsize=8)


def _stages(page: Page, shown: _Shown, name: str) -> None:
    region, strands, probes, genes = shown
    stages = {column: title for column, title in STAGES.items() if probes[column].count()}
    if not stages:
        return
    caption = "The same region at each stage of processing, with the samples pooled."
    made = figure(page, name, caption, 1.2 + 1.2 * len(stages))
    heights = [3] * len(stages) + [1]
    grid = made.subplots(
        len(heights), len(strands), sharex=True, sharey="row", height_ratios=heights, squeeze=False
    )
    for strand, column in zip(strands, grid.T, strict=True):
        title, ink = STRANDS[strand]
        for stage, axes in zip(stages, column, strict=False):
            _dots(axes, probes.filter(strand=strand), stage, ink, 2 * probes.height)
        column[0].set_title(title)
        _genes(column[-1], genes if strand == "." else genes.filter(strand=strand), region, 0)
        _position_axis(column[-1], region)
        column[-1].locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    for title, axes in zip(stages.values(), grid[:, 0], strict=False):
        axes.set_ylabel(f"{title}\n(log2)")


def _dots(axes: Axes, probes: pl.DataFrame, column: str, ink: str, crowd: int) -> None:
    size = float(np.clip(110 / np.sqrt(crowd + 1), 1, 4))
    axes.plot(probes["kb"], probes[column], "o", color=ink, ms=size, mew=0, rasterized=crowd > MANY)


def _transcripts(axes: Axes, spans: pl.DataFrame, region: Region, ink: str) -> None:
    start, end = (spans[side].to_numpy() / 1000 for side in ("start_pos", "end_pos"))
    across: dict[str, Any] = {"transform": axes.get_xaxis_transform()}
    shading = {"color": ink, "alpha": 0.09, "linewidth": 0, "rasterized": len(start) > MANY}
    axes.broken_barh(list(zip(start, end - start, strict=True)), (0, 1), **across, **shading)
    if len(start) <= MOST_BOUNDED:
        ends = np.concatenate([start, end])
        axes.plot(segments(ends, ends), segments(ends * 0, 1), c=GREY, linewidth=0.6, **across)
    for name, kind, middle, room in _visible(spans, region, LETTERS).rows():
        label = {"ha": "center", "va": "top", "size": 7, "in_layout": False, **across}
        if room >= max(len(name), len(kind)):
            axes.text(middle, 0.98, f"{name}\n{kind}", **label)
        elif room >= 1.2:
            axes.text(middle, 0.98, kind, rotation=90, **label)


def _genes(axes: Axes, genes: pl.DataFrame, region: Region, letters: int = LETTERS) -> None:
    """Arrows, with the plus strand above the minus, and names where `letters` leave room."""
    is_plus = (genes["strand"] == "+").to_numpy()
    start, end = (genes[side].to_numpy() / 1000 for side in ("start_pos", "end_pos"))
    tail, tip = np.where(is_plus, start, end), np.where(is_plus, end, start)
    head = np.minimum((region.last - region.first) / 1000 / 150, (end - start) / 2)
    neck, y = tip - np.where(is_plus, head, -head), np.where(is_plus, 0.5, -0.5)
    corners = np.stack(
        [np.stack([tail, neck, tip, neck, tail], 1), y[:, None] + [0.4, 0.4, 0, -0.4, -0.4]], 2
    )
    inks = np.where(is_plus, BLUE, VERMILION).tolist()
    style = {"linewidths": 0, "rasterized": genes.height > MANY / 3}
    axes.add_collection(PolyCollection(list(corners), facecolors=inks, **style))
    for (name, _, middle, room), row in zip(
        _visible(genes, region, letters).rows(), y, strict=True
    ):
        if room >= len(name) + 1:
            label = {"color": "white", "size": 7, "in_layout": False}
            axes.text(middle, row, short(name), ha="center", va="center", **label)
    axes.set(ylim=(-1, 1), yticks=[])
    axes.set_ylabel("Genes", rotation=0, ha="right", va="center")
    axes.spines["left"].set_visible(False)


def _visible(spans: pl.DataFrame, region: Region, letters: int) -> pl.DataFrame:
    """Each span's name and type, the middle of what shows (kb), and its width in letters."""
    first, last = (
        pl.col(side).clip(region.first, region.last) for side in ("start_pos", "end_pos")
    )
    room = (last - first) / (region.last - region.first + 1) * letters
    return spans.select("name", "type", middle=(first + last) / 2000, room=room)


def _position_axis(axes: Axes, region: Region) -> None:
    axes.set_xlim(region.first / 1000, region.last / 1000)
    axes.set_xlabel(f"Position in “{short(region.sequence)}” (kb)")
    plain_numbers(axes.xaxis)
