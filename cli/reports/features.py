"""The report of a feature build: its profiles or distributions, replicates and outliers."""

import numpy as np

from ...warehouse.messages import UserError, count, some
from .figures import BLUE, GREY, MANY, SKY, VERMILION, figure, legend, short
from .groups import replicate_attributes
from .overlays import overlaid_profiles
from .page import Page, sql

MOST_MARKERS = 8  # that are drawn
FENCE = 1.5  # interquartile ranges below the lower quartile, past which a sample is an outlier


def features(page: Page) -> None:
    is_profiles = page.run.parameters["data"] == "profiles"
    page.title = "Features of community profiles" if is_profiles else "Features of arrays"
    samples = page.frame("SELECT exclusion FROM feature_samples WHERE run = $run")["exclusion"]
    markers = page.frame(
        "SELECT marker, count(*) FROM feature_columns WHERE run = $run GROUP BY 1 ORDER BY 1"
    )
    drawn = markers["marker"].head(MOST_MARKERS).to_list()
    scope = f"The first {MOST_MARKERS} markers are drawn." if markers.height > MOST_MARKERS else ""
    page.section("Profiles and bins" if is_profiles else "Distributions", scope)
    agreement = _profiles(page, drawn) if is_profiles else _arrays(page, drawn)
    page.section("Left out")
    page.table("Samples that are not in the matrix", sql("excluded_samples"))
    page.table("Probes that are no features", sql("dropped_probes"))
    columns = some(f"{marker}: {columns:,}" for marker, columns in markers.rows())
    columns = f" ({columns})" if markers.height > 1 else ""
    lost = f", and left out {count(samples.count(), 'sample')}" if samples.count() else ""
    page.answer = (
        f"Built {count(sum(markers[:, 1]), 'feature')}{columns} for "
        f"{count(samples.null_count(), 'profile' if is_profiles else 'array')}{lost}.{agreement}"
    )


def _profiles(page: Page, markers: list[str]) -> str:
    overlaid_profiles(page, markers)
    page.table("What each marker's features keep", sql("profile_markers"))
    page.table("Features, from the most abundant", sql("commonest_features"))
    measure = "Bray-Curtis similarity"
    if shared := replicate_attributes(page):
        values = {"attributes": shared}
        if page.frame(sql("groups"), **values)["group"].is_duplicated().any():
            return _agreement(page, measure, ", ".join(shared), sql("profile_agreement"), **values)
    return _agreement(page, measure, None, sql("profile_agreement"), attributes=[])


def _arrays(page: Page, markers: list[str]) -> str:
    if page.view.replicates_by or page.view.by:
        raise UserError(
            "--by and --replicates-by are for profiles. For arrays, give --replicates-by to "
            "`features`, which stores how well they agree."
        )
    _distributions(page, markers)
    query = "SELECT count(replicate_correlation) AS measured FROM array_quality WHERE run = $run"
    shared = page.run.parameters["recipe"]["replicates_by"] if page.row(query)["measured"] else None
    others = "replicates" if shared else "median array"
    return _agreement(page, "correlation", shared, sql("array_agreement"), compared_with=others)


def _distributions(page: Page, markers: list[str]) -> None:
    caption = (
        "Each array's log2 values before and after normalization between arrays "
        f"({page.run.parameters['recipe']['normalize']})."
    )
    made = figure(page, "distributions", caption, 0.4 + 2.4 * len(markers))
    grid = made.subplots(len(markers), 2, sharey="row", squeeze=False)
    for marker, pair in zip(markers, grid, strict=True):
        rows = page.frame(sql("array_percentiles"), marker=marker)
        for axes, stage, title in zip(
            pair, ("raw", "normalized"), ("Before", "After"), strict=True
        ):
            p5, p25, p50, p75, p95 = rows[stage].to_numpy().reshape(-1, 5).T
            edges = np.arange(len(p50) + 1) + 0.5
            style = {"fill": True, "rasterized": len(p50) > MANY}
            axes.stairs(p95, edges, baseline=p5, color="#cfe6f5", label="5% to 95%", **style)
            axes.stairs(p75, edges, baseline=p25, color=SKY, label="25% to 75%", **style)
            axes.stairs(p50, edges, baseline=None, color="black", label="Median")
            axes.set_title(title if len(markers) == 1 else f"{short(marker)}: {title.lower()}")
            axes.set(xlabel="Array (numbered in order of name)", xlim=edges[[0, -1]])
            axes.locator_params(axis="x", integer=True)
        pair[0].set_ylabel("Signal (log2)")
    legend(grid[0, 0])


def _agreement(page: Page, measure: str, shared: str | None, query: str, **values: object) -> str:
    """Show how well each sample agrees with its replicates, which share `shared`, or with all.

    The query's rows rise by `agreement`. Return the finding, as a sentence.
    """
    others = f"its replicates (same {shared})" if shared else "the average sample"
    advice = "" if shared else "No replicates are known: --replicates-by names what they share."
    page.section("Replicates and outliers" if shared else "Outliers", advice)
    rows = page.table("Samples, from the least like the others", query, **values)
    scores = rows["agreement"].drop_nulls().to_numpy()
    if len(scores) < 2:
        return ""
    lower, median, upper = np.percentile(scores, [25, 50, 75])
    fence = lower - FENCE * (upper - lower)
    outliers = int((scores < fence - 1e-9).sum())
    caption = (
        f"Each sample's {measure} with {others}. An outlier is more than {FENCE} interquartile "
        "ranges below the lower quartile; it stays in the matrix."
    )
    _rank_plot(page, caption, measure, scores, fence, outliers)
    named = some(rows["sample"].head(outliers), most=3)
    verdict = f" Outliers to check: {named}." if outliers else ""
    return f" A sample's {measure} with {others} is typically {median:.2f}.{verdict}"


def _rank_plot(
    page: Page, caption: str, measure: str, scores: np.ndarray, fence: float, outliers: int
) -> None:
    axes = figure(page, "agreement", caption, 2.8).subplots()
    ranks, style = np.arange(len(scores)) + 1, {"rasterized": len(scores) > MANY, "ms": 3.5}
    axes.plot(ranks[outliers:], scores[outliers:], "o", color=BLUE, label="Sample", **style)
    if outliers:
        axes.plot(ranks[:outliers], scores[:outliers], "D", c=VERMILION, label="Outlier", **style)
        axes.axhline(fence, color=GREY, linestyle="--", linewidth=1, label="Limit")
        legend(axes)
    axes.set(xlabel="Sample (rank)", ylabel=f"{measure[0].upper()}{measure[1:]} (1 is identical)")
    axes.locator_params(axis="x", integer=True)
