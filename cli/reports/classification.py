"""The report of `train`, and the evidence of held-out accuracy that other reports share."""

import numpy as np
import polars as pl

from .figures import (
    BLUE,
    GREY,
    PALE,
    VERMILION,
    figure,
    intervals,
    label_inches,
    legend,
    name_rows,
    name_ticks,
    short,
)
from .page import Page, sql
from .predictions import new_samples

MOST_COUNTED = 40  # classes whose confusion matrix has room for numbers
MOST_NAMED = 100  # classes that a figure has room to name


def train(page: Page) -> None:
    page.title = f"Predicting {page.run.parameters['label']}"
    page.answer = f"The {held_out_accuracy(page)}"
    _permutations(page)
    page.section("Models")
    page.table("What the training folds chose, and the stored model", sql("model_choices"))
    predictions = page.warehouse.runs(None, "predict")
    if own := [run for run in predictions if run.parameters["model"] == page.run.name]:
        page.visible.add(own[-1])
        page.section("New samples")
        found = new_samples(page, own[-1].name)
        page.sections[-1].text = f"The latest use of this model is run {own[-1].name}. {found}"


def held_out_accuracy(page: Page) -> str:
    """Add the confusion matrix and each class's accuracy. Return the overall one, as a clause."""
    label = page.run.parameters["label"]
    page.section("Accuracy", page.row(sql("evaluation"))["held_out"])
    overall = page.table("Overall, on held-out tests", sql("overall_metrics"))
    page.section("Classes")
    classes = page.table("Each class, beside the overall baseline", sql("class_metrics"))
    _class_accuracy(page, classes)
    page.section("Confusion")
    _confusion(page, classes["class"], label)
    page.table("Mistakes, from the commonest", sql("mistakes"))
    page.table("Samples that were misclassified", sql("misclassified"))
    _, accuracy, lower, upper = overall.row(by_predicate=pl.col("metric") == "accuracy")
    baseline = classes["baseline"][0]
    doubt = "" if lower > baseline else ", which the interval does not clear"
    return (
        f"held-out accuracy for {label} is {accuracy:.1%} (95% interval {lower:.1%} to "
        f"{upper:.1%}), against {baseline:.1%} for always answering the largest class{doubt}."
    )


def _class_accuracy(page: Page, classes: pl.DataFrame) -> None:
    shown = classes.drop_nulls("accuracy").sort("accuracy", "class").head(MOST_NAMED)
    which = "each class" if classes.height <= MOST_NAMED else f"the {MOST_NAMED} hardest classes"
    pitch = 0.24 if shown.height <= 20 else 0.135
    made = figure(page, "classes", f"Accuracy for {which}.", 1 + pitch * shown.height)
    axes = made.subplots()
    intervals(axes, shown, np.arange(shown.height), label="Class")
    axes.axvline(shown["baseline"][0], color=GREY, linestyle="--", label="Baseline")
    axes.axvline(page.metrics()["accuracy"], color=VERMILION, linewidth=1, label="Overall")
    name_rows(axes, shown["class"], fontsize=min(9, 56 * pitch))
    legend(axes)


def _confusion(page: Page, classes: pl.Series, label: str) -> None:
    size = len(classes)
    cells = page.frame("SELECT actual, predicted, tests FROM confusion WHERE run = $run")
    rows, columns = (cells[side].cast(pl.Enum(classes)).to_physical() for side in cells.columns[:2])
    tests = np.zeros((size, size))
    tests[rows, columns] = cells["tests"]
    shares = tests / np.maximum(tests.sum(axis=1, keepdims=True), 1)
    caption = "Held-out tests by actual and predicted class. Right answers lie on the diagonal."
    side = min(2.8 + 0.2 * size, 7.6) + label_inches(classes) * (1 if size <= 20 else 0.5)
    made = figure(page, "confusion", caption, side, side + 1.2)
    axes = made.subplots()
    image = axes.imshow(
        np.ma.masked_equal(shares, 0) * 100, cmap="Blues", vmin=-15, vmax=100, interpolation="none"
    )
    bar = made.colorbar(image, label="Share of the actual class's tests (%)", shrink=0.6)
    bar.ax.set_ylim(0, 100)
    font = float(np.clip(400 / size, 4.5, 9))
    if size <= MOST_NAMED:
        name_ticks(axes.yaxis, classes, fontsize=font)
        name_ticks(axes.xaxis, classes, fontsize=font, rotation=90)
    if size <= MOST_COUNTED:
        for row, column, number in zip(rows, columns, cells["tests"], strict=True):
            ink = "white" if shares[row, column] > 0.5 else "black"
            style = {"color": ink, "fontsize": min(font, 230 / size), "in_layout": False}
            axes.text(column, row, str(number), ha="center", va="center", **style)
    numbered = "" if size <= MOST_NAMED else " (numbered in order of name)"
    axes.set(xlabel=f"Predicted {short(label)}{numbered}", ylabel=f"Actual {short(label)}")
    for edge in np.arange(5, size, 5) - 0.5 if MOST_COUNTED / 2 < size <= MOST_NAMED else ():
        axes.axhline(edge, color=PALE, linewidth=0.5)
        axes.axvline(edge, color=PALE, linewidth=0.5)
    axes.spines[:].set(visible=True, color=GREY)


def _permutations(page: Page) -> None:
    shuffled = page.frame("SELECT accuracy FROM permutation_scores WHERE run = $run")["accuracy"]
    if shuffled.is_empty():
        return
    figures = page.metrics()
    page.section("Against shuffled labels")
    caption = (
        f"Accuracy on {len(shuffled)} shuffles of the labels: p = {figures['permutation_p']:.3g}."
    )
    axes = figure(page, "permutations", caption, 2.4).subplots()
    axes.stairs(*np.histogram(shuffled, 50, (0, 1)), fill=True, color=BLUE, label="Shuffled labels")
    axes.axvline(figures["accuracy"], color=VERMILION, label="True labels")
    axes.set(xlabel="Held-out accuracy (share right)", ylabel="Shuffles")
    axes.locator_params(axis="y", integer=True)
    legend(axes)
