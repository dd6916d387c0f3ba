"""The reports of what accuracy depends on: panel size, preprocessing, replicates, attributes."""

import numpy as np
import polars as pl
from matplotlib import colormaps

from ...warehouse.messages import count
from .classification import held_out_accuracy
from .figures import (
    BLUE,
    GREY,
    PALE,
    VERMILION,
    figure,
    intervals,
    legend,
    name_rows,
    plain_numbers,
    scatter,
    segments,
    short,
)
from .page import Page, sql

ACCURACY = "Held-out accuracy (share right)"
MOST_LINES = 6
MOST_ATTRIBUTES = 6
AXIS_LETTERS = 60  # of a feature's name


def rank_features(page: Page) -> None:
    page.title = f"A panel of features for {page.run.parameters['label']}"
    page.section(
        "Accuracy by panel size",
        "Each training fold ranks the features itself. A size that is picked from this curve is "
        "optimistic, so the overall accuracy below repeats that choice inside each fold.",
    )
    scores = page.table("Each size", sql("panel_scores"))
    _panel_curve(page, scores)
    page.section("Top features")
    caption = "Ranks on all samples. Stability is the share of folds that put it in the panel"
    ranks = page.table(caption, sql("feature_ranks"))
    if ranks.height > 1:
        _top_two(page, ranks.head(2))
    size, wanted = scores.filter("chosen")["size"][0], page.run.parameters["accuracy"]
    missed = wanted and max(scores["accuracy"]) < wanted
    page.answer = (
        f"{f'No panel reaches an accuracy of {wanted:.1%}; the' if missed else 'The'} chosen panel "
        f"has {size:,} of {count(ranks.height, 'feature')}. With the panel chosen inside each "
        f"fold, {held_out_accuracy(page)}"
    )


def _panel_curve(page: Page, scores: pl.DataFrame) -> None:
    caption = "Accuracy as features are eliminated, with its 95% interval."
    axes = figure(page, "panel-size", caption, 3.2).subplots()
    size, chosen = scores["size"], scores.filter("chosen")
    axes.fill_between(size, scores["lower"], scores["upper"], color=BLUE, alpha=0.18, linewidth=0)
    axes.plot(size, scores["accuracy"], color=BLUE, label="Accuracy")
    label = f"Chosen: {chosen['size'][0]:,}"
    axes.plot(chosen["size"], chosen["accuracy"], "D", color=VERMILION, ms=7, label=label)
    axes.axhline(page.metrics()["baseline"], color=GREY, linestyle="--", label="Baseline")
    axes.set(xscale="log", xlabel="Features in the panel (log scale)", ylabel=ACCURACY)
    axes.set_ylim(0, 1.03)
    plain_numbers(axes.xaxis)
    legend(axes)


def _top_two(page: Page, top: pl.DataFrame) -> None:
    features = page.warehouse.run(page.run.parameters["features"])
    is_profiles = features.parameters["data"] == "profiles"
    unit = "relative abundance, square-root scale" if is_profiles else "log2 signal"
    caption = (
        "Every labelled sample on the two top-ranked features. They were picked on these samples, "
        "so this flatters their separation."
    )
    axes = figure(page, "top-features", caption, 5.6).subplots()
    if scatter(axes, page.frame(sql("top_features"))):
        legend(axes, page.run.parameters["label"])
    for axis, (marker, feature) in zip(
        (axes.xaxis, axes.yaxis), top.select("marker", "feature").rows(), strict=True
    ):
        axis.set_label_text(f"{short(feature, AXIS_LETTERS)}\n({short(marker)}; {unit})")
    if is_profiles:  # most abundances are near zero
        root = (lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x))
        axes.set_xscale("function", functions=root)
        axes.set_yscale("function", functions=root)


def ablate(page: Page) -> None:
    page.title = f"Preprocessing for {page.run.parameters['label']}"
    page.section("Normalization and averaging")
    scores = page.table("Each treatment", sql("ablation_scores"))
    names = [
        f"{'no' if method == 'none' else method} normalization{', averaged' if averaged else ''}"
        for method, averaged in scores.select("normalization", "averaged").rows()
    ]
    caption = "Accuracy of each treatment, all on the same folds."
    axes = figure(page, "ablation", caption, 1 + 0.3 * len(names)).subplots()
    intervals(axes, scores, np.arange(len(names)))
    name_rows(axes, names)
    ranked = sorted(zip(scores["accuracy"], names, strict=True))
    ends = dict.fromkeys(f"{score:.1%} ({name})" for score, name in (ranked[0], ranked[-1]))
    page.answer = f"Held-out accuracy is {' to '.join(ends)}."


def compare_replicates(page: Page) -> None:
    page.title = f"Replicates for {page.run.parameters['label']}"
    page.section("Accuracy by replicates")
    scores = page.table("Each design", sql("replicate_scores"))
    highest = scores.row(scores["accuracy"].arg_max() or 0, named=True)
    _replicate_curves(page, scores, highest["test_replicates"])
    least, best = (
        f"{row['accuracy']:.1%} with {count(row['library_replicates'], 'library sample')} a class "
        f"and {row['test_replicates']} in a test"
        for row in (scores.row(0, named=True), highest)
    )
    page.answer = f"Held-out accuracy is {least}. The highest is {best}."


def _replicate_curves(page: Page, scores: pl.DataFrame, best: int) -> None:
    """A line for each of a few sizes of test, among them the `best`."""
    sizes = scores["test_replicates"].unique().sort()
    tested = sorted({*sizes.gather_every(-(-len(sizes) // MOST_LINES)), best})
    caption = "Accuracy by the size of the library, with 95% intervals."
    if len(tested) < len(sizes):
        caption += " The table has the other sizes of test."
    axes = figure(page, "replicates", caption, 3.8).subplots()
    for index, averaged in enumerate(tested):
        rows = scores.filter(test_replicates=averaged)
        x = rows["library_replicates"] + 0.05 * (index - (len(tested) - 1) / 2)
        ink = colormaps["viridis"](0.85 * index / max(len(tested) - 1, 1))
        axes.plot(segments(x, x), segments(rows["lower"], rows["upper"]), color=ink, linewidth=0.6)
        axes.plot(x, rows["accuracy"], "o-", color=ink, label=str(averaged))
    axes.set(xlabel="Library samples of each class", ylabel=ACCURACY, ylim=(0, 1.03))
    axes.locator_params(axis="x", integer=True)
    axes.grid(axis="y", color=PALE)
    legend(axes, "Averaged in a test")


def sensitivity(page: Page) -> None:
    label = page.run.parameters["label"]
    page.title = f"Sensitivity for each {label}"
    page.section("Correlations")
    found = page.table("Sensitivity against each attribute", sql("sensitivity_correlations"))
    rows = page.table("Each class", sql("class_sensitivities"))
    names = found["attribute"].head(MOST_ATTRIBUTES)
    caption = f"Each point is one {label}, with the 95% interval of its sensitivity."
    made = figure(page, "sensitivity", caption, 3.2 * len(names), 7)
    for name, (axes,) in zip(names, made.subplots(len(names), squeeze=False), strict=True):
        x, y, lower, upper = rows.filter(attribute=name).drop("attribute", "class")
        axes.plot(segments(x, x), segments(lower, upper), color=GREY, linewidth=0.6)
        axes.plot(x, y, "o", color=BLUE)
        axes.set(xlabel=f"Mean {short(name)}", ylabel="Sensitivity (share right)", ylim=(0, 1.03))
    page.answer = " ".join(
        f"A correlation with {name} needs 4 classes or more, which differ in it and in sensitivity."
        if r is None
        else f"Over {classes} classes, the correlation of sensitivity with {name} is r = {r:.2f} "
        f"(95% interval {lower:.2f} to {upper:.2f}, p = {p:.2g})."
        for name, classes, r, lower, upper, p, _ in found.head(MOST_ATTRIBUTES).rows()
    )
