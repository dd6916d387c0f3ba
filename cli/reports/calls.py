"""The reports of `call` and `compare-calls`."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from ...warehouse.messages import count, some
from ..commands.fingerprints_output import recommendation
from .figures import (
    BLUE,
    COLOURS,
    PALE,
    SHAPES,
    VERMILION,
    figure,
    legend,
    name_rows,
    plain_numbers,
    segments,
    short,
)
from .page import Page, sql

MOST_PROBES = 60  # in the figure
MOST_CONTROLS = 150  # of each class and probe, in the figure
BINS = 120
BASES = {
    "apparent": "Controls, apparent",
    "leave-one-out": "Controls, leave-one-out",
    "truth": "Other clones, by --truth",
}


def call(page: Page) -> None:
    page.title = "Fingerprint calls"
    page.section("Probes")
    rules = page.table("Each probe's controls, thresholds and errors", sql("probe_rules"))
    _intensities(page, rules)
    page.section("Errors")
    page.table("Control spots by truth and call", sql("call_confusion"))
    figures = page.metrics()
    clones = page.row("SELECT count(DISTINCT sample) AS n FROM calls WHERE run = $run")["n"]
    error, failed = figures["leave_one_out_error"], rules.drop_nulls("problem")["probe"]
    page.answer = (
        f"Called {count(clones, 'clone')} at {count(rules.height, 'probe')} by the "
        f"{page.run.parameters['method']} method, leaving {figures['uncalled']:.1%} of spots as N."
    )
    if error is not None:
        page.answer += f" On controls that were left out, {error:.1%} of calls were wrong."
    if len(failed):
        page.answer += f" The controls support no calls at {some(failed)}."


def _intensities(page: Page, rules: pl.DataFrame) -> None:
    """One row a probe: a histogram of all clones, the controls below it, and the thresholds."""
    shown = rules.head(MOST_PROBES).with_row_index("row")
    caption = (
        "Each probe's intensities. Spots left of the black line are called 0, and right of it 1; "
        "between two lines they are N. The faintest, and any up to zero, are at the left edge."
    )
    if rules.height > MOST_PROBES:
        caption += f" These are the first {MOST_PROBES} of {rules.height:,} probes."
    axes = figure(page, "intensities", caption, 1.2 + 0.46 * shown.height).subplots()
    probes = shown["probe"].to_list()
    spots = page.frame(sql("probe_intensities"), probes=probes).join(shown["probe", "row"], "probe")
    values = spots["intensity"].to_numpy()
    low, high = np.quantile(values[values > 0], [0.002, 1]) if (values > 0).any() else (1, 1)
    edges = np.geomspace(low / 1.05, high * 1.05, BINS + 1)
    spots = spots.with_columns(pl.col("intensity").clip(low))
    for (row,), own in spots.partition_by("row", as_dict=True).items():
        heights = np.histogram(own["intensity"], edges)[0]
        outline = row - 0.5 * heights / heights.max()
        axes.stairs(outline, edges, baseline=row, fill=True, color="#b9bec6")
    axes.patches[0].set_label("All clones")
    _controls(axes, spots)
    cuts = np.clip(np.concatenate([shown["zero_below"], shown["one_above"]]), low, high)
    rows = np.tile(shown["row"].to_numpy(), 2)
    axes.plot(segments(cuts, cuts), segments(rows - 0.5, rows + 0.35), c="black", label="Threshold")
    pairs = shown.select("probe", "problem").rows()
    name_rows(axes, [f"{short(probe)}{' (all N)' if problem else ''}" for probe, problem in pairs])
    axes.set(xscale="log", xlabel="Intensity (arbitrary units, log scale)", xlim=edges[[0, -1]])
    plain_numbers(axes.xaxis)
    axes.grid(axis="x", color=PALE)
    axes.set_axisbelow(True)
    legend(axes)


def _controls(axes: Axes, spots: pl.DataFrame) -> None:
    few = pl.int_range(pl.len()).over("row") < MOST_CONTROLS
    for truth, name, shape, ink in ((0, "Negative", "o", BLUE), (1, "Positive", "^", VERMILION)):
        own = spots.filter(truth=truth).filter(few)
        style = {"color": ink, "ms": 3.5, "mew": 0, "alpha": 0.75, "label": f"{name} control"}
        axes.plot(own["intensity"], own["row"] + 0.1 + 0.15 * truth, shape, **style)


def compare_calls(page: Page) -> None:
    page.title = "Calling methods compared"
    page.section(
        "Errors and trees",
        "Apparent figures score the controls that were fitted, and flatter every method. Each "
        "method's tree is compared with the tree of the true fingerprints: agree counts the leaves "
        "of their largest common subtree, and symdiff the clades that only one has. agd is the "
        "leaves that disagree, plus a fraction for how far they moved.",
    )
    scores = page.table("Each method", sql("method_scores"))
    _methods(page, scores)
    page.table("What ties alone do to the controls' true tree", sql("ties_alone"))
    page.table("Spots by truth and call", sql("call_confusion"))
    page.answer = recommendation(page.warehouse, page.run)


def _methods(page: Page, scores: pl.DataFrame) -> None:
    panels = {
        "Wrong calls (% of calls)": pl.col("error") * 100,
        "Left as N (% of spots)": pl.col("uncalled") * 100,
        "Leaves that agree (%)": pl.col("agree") / pl.col("leaves") * 100,
    }
    names = scores["method"].unique(maintain_order=True)
    caption = (
        "Each method's errors, its spots without a call, and its agreement with the true tree."
    )
    made = figure(page, "methods", caption, 3.2)
    grid = made.subplots(1, len(panels), sharey=True, gridspec_kw={"wspace": 0.08})
    for axes, (label, measure) in zip(grid, panels.items(), strict=True):
        for index, (basis, name) in enumerate(BASES.items()):
            if (rows := scores.filter(basis=basis)).height:
                at = rows["method"].cast(pl.Enum(names)).to_physical() + 0.18 * (index - 1)
                style = {"color": COLOURS[index], "label": name, "clip_on": False}
                axes.plot(rows.select(measure).to_series(), at, SHAPES[index], **style)
        axes.set(xlabel=label, xlim=(0, max(axes.get_xlim()[1], 1)))
        axes.grid(axis="y", color=PALE)
    name_rows(grid[0], names)
    legend(grid[0])
