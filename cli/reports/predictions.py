"""The report of `predict`."""

from ...warehouse.messages import count
from .figures import GREY, figure, legend, scatter
from .page import Page, sql

MOST_LISTED = 6  # classes in a sentence


def predict(page: Page) -> None:
    model = page.run.parameters["model"]
    page.title = f"Predicted {page.run.parameters['label']} of new samples"
    page.section("Predictions")
    found = new_samples(page, page.run.name)
    page.section("The model")
    page.table(f"Held-out figures of {model}", sql("overall_metrics"), run=model)
    accuracy = page.metrics(run=model)["accuracy"]
    page.answer = f"{found} The model was right in {accuracy:.1%} of its held-out tests."


def new_samples(page: Page, run: str) -> str:
    """Add the predictions of a `predict` run to the section, and return them in a sentence."""
    rows = page.table("Each new sample", sql("new_predictions"), run=run)
    classes = page.table("Samples by predicted class", sql("predicted_classes"), run=run)
    caption = (
        "Each new sample's confidence and its distance from the library. A sample beyond the "
        "dashed line gets no label, and is drawn at a confidence of 0. Its runner-up is its "
        "nearest class."
    )
    axes = figure(page, "predictions", caption, 3.6).subplots()
    points = rows.select(x="novelty", y=rows["confidence"].fill_null(0), group="predicted")
    scatter(axes, points)
    legend(axes, "Predicted")
    axes.axvline(1, color=GREY, linestyle="--", linewidth=1)
    axes.set(
        xlabel="Novelty (distance or angle from the library, over its limit)",
        ylabel="Confidence (chance of being right)",
        xlim=(0, None),
        ylim=(-0.04, 1.04),
    )
    named = classes.drop_nulls("least_confidence")
    counts = ", ".join(f"{number:,} as {name}" for name, number, *_ in named.rows())
    if named.height > MOST_LISTED:
        counts = f"in {named.height:,} classes"
    novel = rows["confidence"].null_count()
    labelled = f"Labelled {rows.height - novel:,} of {count(rows.height, 'new sample')}"
    return (
        f"{labelled}{f' ({counts})' if named.height else ''}"
        f"{f'; no label for {novel:,} unlike anything in the library' if novel else ''}."
    )
