"""Community profiles drawn over each other, on their bins."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from ...warehouse.messages import count
from .figures import COLOURS, GREY, NO_GROUP, by_group, colour, figure, legend, segments, short
from .groups import marking_attribute, with_group_column
from .page import Page, sql

MOST_SAMPLES = 200
CLOSE_BINS = 12  # in a close-up
LONGEST_TICK = 12  # letters; longer names of features are left to the tables
LEGIBLE_BINS = 45  # more than this need a close-up


def overlaid_profiles(page: Page, markers: list[str]) -> None:
    """One row a marker: all of it, and a close-up of its busiest bins if it has many."""
    by = marking_attribute(page)
    peaks = page.frame(sql("overlaid_peaks"), markers=markers, most=MOST_SAMPLES)
    peaks = with_group_column(page, peaks, by)
    bins = page.frame(sql("overlaid_bins"), markers=markers)
    has_close_ups = max(bins.group_by("marker").len()["len"]) > LEGIBLE_BINS
    groups = by_group(peaks, len(COLOURS))
    drawn = peaks["sample"].n_unique()
    caption = (
        f"The peaks of {count(drawn, 'random sample' if drawn == MOST_SAMPLES else 'sample')}"
        f", overlaid{f' and coloured by {by}' if len(groups) > 1 else ''}. Grey bands are bins"
        f"{', shown in a close-up of those that hold most signal' if has_close_ups else ''}."
    )
    made = figure(page, "profiles", caption, 1.4 + 1.7 * len(markers))
    widths = [3, 1.5] if has_close_ups else [1]
    grid = made.subplots(len(markers), len(widths), width_ratios=widths, squeeze=False)
    for marker, row in zip(markers, grid, strict=True):
        own = bins.filter(marker=marker)
        _draw(row[0], own, groups, marker)
        row[0].set(title=short(marker), ylabel="Share of profile (%)")
        if has_close_ups:
            _draw(row[1], _busiest(own), groups, marker)
            row[1].set_title("Close-up", fontweight="normal")
    if len(groups) > 1:
        legend(grid[0, 0], by)


def _busiest(bins: pl.DataFrame) -> pl.DataFrame:
    """The neighbouring bins that hold most signal, with the most of all near their middle."""
    size = min(CLOSE_BINS, bins.height)
    totals = np.convolve(bins["total"], np.hamming(size), "valid")
    return bins.slice(int(totals.argmax()), size)


def _draw(
    axes: Axes, bins: pl.DataFrame, groups: list[tuple[str, pl.DataFrame]], marker: str
) -> None:
    low, high = bins["low"].to_numpy(), bins["high"].to_numpy()
    is_close = len(low) <= LEGIBLE_BINS
    axes.broken_barh(
        list(zip(low, high - low, strict=True)) if is_close else [],
        (0, 1),
        transform=axes.get_xaxis_transform(),
        facecolor="#f0f1f3",
        edgecolor=GREY,
        linewidth=0.3,
    )
    for index, (name, peaks) in enumerate(groups):
        shown = peaks.filter(pl.col("x").is_between(low[0], high[-1]), marker=marker)
        x, y = shown["x"].to_numpy(), shown["share"].to_numpy() * 100
        if not bins["is_sized"][0]:  # a column has no inner scale, so groups stand side by side
            x = x + 0.7 * ((index + 0.5) / len(groups) - 0.5)
        style = {"color": colour(index, name), "rasterized": True}
        style["zorder"] = 1.5 if name == NO_GROUP else 2
        axes.plot(segments(x, x), segments(0, y), linewidth=0.4, alpha=0.35, **style)
        axes.plot(x, y, "o", markersize=3, markeredgewidth=0, alpha=0.8, label=name, **style)
    pad = (high[-1] - low[0]) * 0.01
    axes.set(xlim=(low[0] - pad, high[-1] + pad), ylim=(0, None), xlabel="Fragment size (bases)")
    if not bins["is_sized"][0]:
        _name_columns(axes, bins)


def _name_columns(axes: Axes, bins: pl.DataFrame) -> None:
    names = [short(name) for name in bins["feature"]]
    if max(map(len, names)) > LONGEST_TICK:
        axes.set_xlabel("Feature (column number)")
        axes.locator_params(axis="x", integer=True, nbins=6)
        return
    room = 30 if len(names) <= CLOSE_BINS else 60  # letters along the axis
    step = -(-len(names) // max(room // (max(map(len, names)) + 2), 1))
    axes.set_xticks(bins["low"][::step] + 0.5, names[::step], fontsize=8)
    axes.set_xlabel("Feature (in the table's order)")
