"""The report of `ecology`: diversity, distances and principal coordinates."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from ...warehouse.datasets import as_numbers
from ...warehouse.matrices import load_distances
from ...warehouse.messages import count, some
from . import figures
from .figures import MANY, by_group, colour, figure, legend, name_rows, name_ticks, short
from .groups import marking_attribute, with_group_column
from .methods import DISTANCES
from .page import Page, sql

INDICES = {
    "richness": "Richness (features)",
    "shannon": "Shannon H (nats)",
    "simpson": "Simpson (1 − Σp²)",
    "evenness": "Evenness (Pielou's J)",
}
MOST_GROUPS = 12  # more values of a numeric attribute are a colour scale
MOST_MARKERS = 6
MOST_MAPPED = 500  # samples in the map of distances
MOST_NAMED = 40


def ecology(page: Page) -> None:
    page.title = "Diversity and ordination"
    marked_by = marking_attribute(page)
    rows = page.frame("SELECT * FROM diversity WHERE run = $run ORDER BY marker, sample")
    rows = with_group_column(page, rows, marked_by)
    by = marked_by if len(by_group(rows, MOST_GROUPS)) > 1 else None
    values = {"attributes": [by] if by else []}
    page.section("Diversity")
    _diversity(page, rows, by)
    page.table(f"Medians{f' by {by}' if by else ''}", sql("diversity_medians"), **values)
    page.table("Each sample", sql("diversity"))
    page.answer = (
        f"In {count(rows['sample'].n_unique(), 'sample')}, median richness is "
        f"{_medians(rows, 'richness', 'g')}, and Shannon's H is {_medians(rows, 'shannon', '.2f')}."
    )

    page.section("Principal coordinates")
    scores = with_group_column(page, page.frame(sql("pcoa_points")), marked_by)
    if scores.height:
        shares = _ordination(page, scores, marked_by)
        page.answer += f" Two principal coordinates hold {shares:.0%} of the Bray-Curtis variation."
        page.section("Distances")
        _distance_map(page, scores.filter(distance="bray_curtis"), marked_by)
        caption = f"Mean distances{f' within and between values of {by}' if by else ''}"
        page.table(caption, sql("distance_means"), **values)


def _medians(rows: pl.DataFrame, index: str, form: str) -> str:
    medians = rows.group_by("marker", maintain_order=True).agg(pl.median(index).fill_null(0))
    if medians.height == 1:
        return format(medians[index][0], form)
    return some((f"{value:{form}} ({marker})" for marker, value in medians.rows()), most=4)


def _diversity(page: Page, rows: pl.DataFrame, by: str | None) -> None:
    markers = rows["marker"].unique(maintain_order=True).head(MOST_MARKERS)
    groups = by_group(rows, MOST_GROUPS)
    caption = f"Each dot is a sample, and each black line a median{f' by {by}' if by else ''}."
    if rows["marker"].n_unique() > MOST_MARKERS:
        caption += f" These are the first {MOST_MARKERS} markers."
    made = figure(page, "diversity", caption, 0.6 + len(markers) * (0.7 + 0.18 * len(groups)))
    grid = made.subplots(len(markers), len(INDICES), sharex="col", squeeze=False)
    rng = np.random.default_rng(0)
    for marker, row in zip(markers, grid, strict=True):
        for axes, index in zip(row, INDICES, strict=True):
            for place, (name, members) in enumerate(groups):
                x = members.filter(marker=marker)[index].drop_nulls().to_numpy()
                y = place + rng.uniform(-0.25, 0.25, len(x))
                style = {"alpha": 0.6, "ms": 3.5, "mew": 0, "rasterized": rows.height > MANY / 2}
                axes.plot(x, y, "o", color=colour(place, name), **style)
                if len(x):
                    axes.plot([np.median(x)] * 2, [place - 0.38, place + 0.38], color="black")
            axes.set(ylim=(len(groups) - 0.4, -0.6), yticks=[])
        name_rows(row[0], [name for name, _ in groups])
        row[0].set_title(short(marker))
    for axes, label in zip(grid[-1], INDICES.values(), strict=True):
        axes.set_xlabel(label)


def _ordination(page: Page, scores: pl.DataFrame, by: str | None) -> float:
    """Plot each distance's first two axes. Return their share under Bray-Curtis."""
    advice = "" if by else " To mark them by an attribute, give --by."
    caption = f"PCoA of each distance. Each point is a sample.{advice}"
    made = figure(page, "pcoa", caption, 5)
    grid = made.subplot_mosaic(
        [["bray_curtis", "jaccard"], ["bray_curtis", "hellinger"]], width_ratios=[2, 1]
    )
    shares = page.table("Share of the variation on each axis", sql("pcoa_shares")).fill_null(0)
    numbers = as_numbers(scores["group"]) if scores["group"].n_unique() > MOST_GROUPS else None
    is_grouped = False
    for distance, title in DISTANCES.items():
        axes, own = grid[distance], scores["distance"] == distance
        if numbers is None:
            is_grouped |= figures.scatter(axes, scores.filter(own))
        else:
            _graded(axes, scores.filter(own), numbers.filter(own))
        if not own.any():
            axes.text(0, 0, "All distances are 0", ha="center")
        first, second = (*shares[distance].head(2), 0)[:2]
        axes.set(title=title, xlabel=f"PCo 1 ({first:.1%})", ylabel=f"PCo 2 ({second:.1%})")
        axes.set_aspect("equal", "datalim")
    if is_grouped:
        legend(grid["bray_curtis"], by)
    if numbers is not None:
        made.colorbar(grid["hellinger"].collections[-1], ax=made.axes, label=short(by), shrink=0.6)
    return sum(shares["bray_curtis"].head(2))


def _graded(axes: Axes, points: pl.DataFrame, values: pl.Series) -> None:
    style = {"s": 16, "linewidths": 0, "rasterized": points.height > MANY}
    unknown = points.filter(values.is_null())
    axes.scatter(unknown["x"], unknown["y"], color=figures.GREY, **style)
    axes.scatter(points["x"], points["y"], c=values.to_numpy(), **style)


def _distance_map(page: Page, points: pl.DataFrame, by: str | None) -> None:
    step = -(-points.height // MOST_MAPPED)
    groups = by_group(points.sort("x").gather_every(step), MOST_NAMED)
    names = pl.concat(members["sample"] for _, members in groups).to_frame()
    distances = load_distances(page.warehouse, page.run, "bray_curtis", names["sample"])
    order = f"by {by}, then by PCo 1" if len(groups) > 1 else "by PCo 1"
    thinned = f" One sample in {step} is shown." if step > 1 else ""
    caption = f"Bray-Curtis distance between samples, ordered {order}.{thinned}"
    made = figure(page, "distances", caption, 5.4, 7)
    axes = made.subplots()
    image = axes.imshow(distances, vmin=0, vmax=1, interpolation="none")
    made.colorbar(image, label="Bray-Curtis distance (0 is identical)", shrink=0.7)
    sizes = np.array([members.height for _, members in groups])
    for axis, angle in ((axes.xaxis, 90), (axes.yaxis, 0)):
        if names.height <= MOST_NAMED:
            name_ticks(axis, names["sample"], rotation=angle, fontsize=7)
        else:
            labels = [name or "Samples" for name, _ in groups]
            axis.set_ticks(sizes.cumsum() - sizes / 2 - 0.5, labels, rotation=angle, fontsize=8)
    for edge in sizes.cumsum()[:-1] - 0.5:
        axes.axhline(edge, color="white", linewidth=0.6)
        axes.axvline(edge, color="white", linewidth=0.6)
