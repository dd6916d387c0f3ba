"""`sensitivity`: whether the classes that a model gets wrong go with a numeric attribute."""

import polars as pl

from ....warehouse.commit import build
from ....warehouse.datasets import as_numbers, attribute
from ....warehouse.draft import Draft
from ....warehouse.matrices import feature_attributes
from ....warehouse.messages import UserError, count, note, some
from ....warehouse.provenance import Plan
from ....warehouse.store import Run, Warehouse
from ..correlation import correlation

_SENSITIVITIES = (
    "SELECT class, value AS sensitivity, lower, upper FROM metrics"
    " WHERE metric = 'accuracy' AND class IS NOT NULL ORDER BY class"
)


def sensitivity(
    warehouse: Warehouse, model_run: str, against: list[str], *, name: str | None = None
) -> Run:
    """Correlate a run's held-out sensitivity by class with the classes' current attributes."""
    if not against:
        raise UserError("--against is empty. Name a numeric attribute.")
    trained = warehouse.run(model_run, "train")
    described, sources = feature_attributes(
        warehouse, warehouse.run(trained.parameters["features"])
    )
    library = warehouse.frame("SELECT sample, class FROM training_samples", [trained])
    described = library.select("sample").join(described, "sample", "left", maintain_order="left")
    columns = [attribute(described, each, "--against") for each in against]
    means = {column.name: _class_means(library["class"], column) for column in columns}

    def fill(draft: Draft) -> None:
        sensitivities = warehouse.frame(_SENSITIVITIES, [trained])
        for measured, values in means.items():
            rows = sensitivities.join(values, "class", maintain_order="left")
            found = correlation(rows["value"], rows["sensitivity"])
            draft.write("class_sensitivities", rows.with_columns(attribute=pl.lit(measured)))
            draft.write(
                "sensitivity_correlations",
                [{"attribute": measured, "class_count": rows.height} | found],
            )

    label = trained.parameters["label"]
    plan = Plan(
        kind="sensitivity",
        dataset=trained.dataset,
        parameters={"model": trained.name, "label": label, "against": list(means)},
        inputs=[trained, *sources],
        name=name,
        hint=label,
    )
    return build(warehouse, plan, fill)


def _class_means(classes: pl.Series, column: pl.Series) -> pl.DataFrame:
    numbers = as_numbers(column)
    if numbers is None:
        held = some(column.drop_nulls().unique().sort())
        raise UserError(f"--against: {column.name} must hold numbers, and holds {held}.")
    means = pl.DataFrame({"class": classes, "value": numbers}).group_by("class").mean()
    if lacking := means.filter(pl.col("value").is_null())["class"].sort().to_list():
        left_out = count(len(lacking), "class", "classes")
        note(f"Left out {left_out} with no {column.name}: {some(lacking)}.")
    return means.drop_nulls()
