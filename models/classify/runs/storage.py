"""A trained model as tables, and back. Its library's feature values stay in the feature run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ....warehouse.draft import Draft
from ....warehouse.queries import sql_file
from ....warehouse.store import Run, Warehouse
from ..array_types import Floats, Ints
from ..confidence import Calibration
from ..forest import Forest
from ..inputs import as_samples, load_values
from ..kernels import Kernel
from ..knn import Neighbours
from ..lda import Discriminant
from ..machine import Machine, Pairs
from ..model import Choice, Classifier, Model
from ..novelty import Limits
from ..preparation import Preparation
from ..recipe import Selection, Setting
from ..samples import Samples
from ..study import Study
from .results import choice_row


@dataclass(frozen=True)
class Stored:
    """A model as loaded. It takes the values of `columns`: all of each marker that it uses."""

    model: Model
    calibration: Calibration
    limits: Limits
    features: Run
    columns: pl.DataFrame  # of the inputs
    names: pl.Series  # of the library's samples
    classes: pl.Series
    library: Samples


def write_model(
    draft: Draft, study: Study, model: Model, calibration: Calibration, limits: Limits
) -> None:
    preparation, selection = model.preparation, model.choice.selection
    row = {
        "pseudocount": preparation.pseudocount,
        "margin_unit": model.choice.margin_unit,
        "confidence_intercept": float(calibration.intercept),
        "confidence_slope": float(calibration.slope),
        "novelty_limit": limits.distance,
    }
    draft.write("models", [row])
    by_class = {"angle_limit": limits.angles, "strength_limit": limits.strengths}
    draft.write("model_classes", {"class": study.classes, **by_class})
    draft.write("model_choices", [choice_row(model.choice)])
    columns = study.columns[selection.columns] if selection else study.columns
    terms = {"fill": preparation.fill, "centre": preparation.centre, "scale": preparation.scale}
    draft.write("model_features", columns.with_columns(**terms).with_row_index("position"))
    names = study.described["sample"]
    for position in study.columns["marker"].is_null().arg_true():
        values = pl.Series(study.samples.values[:, position], nan_to_null=True)
        name = [study.columns["feature"][position]] * len(names)
        draft.write("model_attributes", {"sample": names, "attribute": name, "value": values})
    for table, rows in _classifier_tables(model.classifier, names, study.classes).items():
        draft.write(table, rows)


def _classifier_tables(
    classifier: Classifier, names: pl.Series, classes: pl.Series
) -> dict[str, dict[str, Any]]:
    match classifier:
        case Machine(rows=rows, pairs=Pairs(weights=weights, intercepts=intercepts)):
            vector, against = np.nonzero(weights)
            own, other = np.nonzero(~np.eye(len(classes), dtype=bool))
            return {
                "support_vectors": {
                    "sample": names[rows[vector]],
                    "opponent": classes[against],
                    "weight": weights[vector, against],
                },
                "model_intercepts": {
                    "class": classes[own],
                    "opponent": classes[other],
                    "value": intercepts[own, other],
                },
            }
        case Discriminant(weights=weights, intercepts=intercepts):
            position, own = np.indices(weights.shape).reshape(2, -1)
            return {
                "model_weights": {
                    "class": classes[own],
                    "position": position,
                    "weight": weights.ravel(),
                },
                "model_intercepts": {"class": classes, "value": intercepts},
            }
        case Neighbours(rows=rows):
            return {"model_neighbours": {"sample": names[rows], "precedence": np.arange(len(rows))}}
        case Forest():
            nodes = {
                "node": np.arange(len(classifier.trees)),
                "tree": classifier.trees,
                "position": classifier.features,
                "threshold": classifier.thresholds,
                "below": classifier.below,
                "above": classifier.above,
                "class": classes[classifier.classes],
            }
            return {"forest_nodes": nodes}


def read_model(warehouse: Warehouse, run: Run) -> Stored:
    features = warehouse.run(run.parameters["features"])
    trained = warehouse.frame("FROM training_samples ORDER BY sample", [run])
    columns = warehouse.frame(sql_file(__file__, "model_columns"), [features, run])
    values = load_values(warehouse, features, _attributes(warehouse, run, trained), columns)
    library = as_samples(features, values, trained["class"], trained["group_name"], columns)
    names, classes = trained["sample"], trained["class"].unique().sort()
    tables = _Tables(warehouse, run, names, classes)
    query = "FROM models JOIN model_choices USING (run) WHERE fold IS NULL"
    row = warehouse.frame(query, [run]).row(0, named=True)
    model = _model(row, columns, library, tables)
    calibration = Calibration(row["confidence_intercept"], row["confidence_slope"])
    limits = Limits(row["novelty_limit"], *tables.class_limits())
    return Stored(model, calibration, limits, features, columns, names, classes, library)


def _model(
    row: dict[str, Any], columns: pl.DataFrame, library: Samples, tables: "_Tables"
) -> Model:
    inputs = columns.with_row_index().drop_nulls("position").sort("position")
    places = inputs["index"].to_numpy().astype(np.int64)
    selection = Selection(places, "") if len(places) < columns.height else None
    selected, setting = library.columns(places if selection else None), _setting(row)
    terms = (inputs[name].to_numpy() for name in ("fill", "centre", "scale"))
    preparation = Preparation(setting.transform, selected.markers, row["pseudocount"], *terms)
    classifier = tables.classifier(setting, preparation.apply(selected.values), library.classes)
    choice = Choice(setting, selection, margin_unit=row["margin_unit"])
    return Model(choice, preparation, classifier, np.arange(len(tables.classes)))


def _attributes(warehouse: Warehouse, run: Run, trained: pl.DataFrame) -> pl.DataFrame:
    """The library's numeric attributes as they were at training, in the form of current ones."""
    cells = warehouse.frame("FROM model_attributes ORDER BY sample", [run])
    parts = cells.partition_by("attribute", as_dict=True)
    columns = [part["value"].cast(pl.String).alias(str(name)) for (name,), part in parts.items()]
    return trained.select("sample").with_columns(columns)


def _setting(row: dict[str, Any]) -> Setting:
    terms = {name: row[name] for name in ("gamma", "degree", "theta") if row[name] is not None}
    kernel = Kernel(row["kernel"], **terms) if row["kernel"] else None
    return Setting(row["transform"], row["model"], kernel, row["c"], row["k"], row["shrinkage"])


@dataclass(frozen=True)
class _Tables:
    """Reads a classifier's tables, with samples and classes as their numbers."""

    warehouse: Warehouse
    run: Run
    samples: pl.Series
    classes: pl.Series

    def classifier(self, setting: Setting, values: Floats, classes: Ints) -> Classifier:
        count = len(self.classes)
        if setting.kernel:
            weights, intercepts = np.zeros((len(values), count)), np.zeros((count, count))
            sample, opponent, weight = self._read("sample, opponent, weight FROM support_vectors")
            weights[sample, opponent] = weight
            own, opponent, value = self._read("class, opponent, value FROM model_intercepts")
            intercepts[own, opponent] = value
            rows = np.unique(sample)
            pairs = Pairs(classes[rows], weights[rows], intercepts)
            return Machine(setting.kernel, rows, values[rows], pairs)
        if setting.k:
            (rows,) = self._read("sample FROM model_neighbours ORDER BY precedence")
            return Neighbours(setting.k, rows, values[rows], classes[rows])
        if setting.shrinkage:
            (weights,) = self._read("weight FROM model_weights ORDER BY position, class")
            (intercepts,) = self._read("value FROM model_intercepts ORDER BY class")
            return Discriminant(weights.reshape(-1, count), intercepts)
        nodes = "tree, position, threshold, below, above, class FROM forest_nodes ORDER BY node"
        return Forest(*self._read(nodes))

    def class_limits(self) -> Floats:
        """Of angle and of strength. A model that was stored without them goes by distance alone."""
        limits = np.full((2, len(self.classes)), np.inf)
        query = "class, angle_limit, coalesce(strength_limit, 'inf') FROM model_classes"
        own, *stored = self._read(query)
        limits[:, own] = stored
        return limits

    def _read(self, query: str) -> list[Any]:
        names = {"sample": self.samples, "class": self.classes, "opponent": self.classes}
        return [
            names[column.name].search_sorted(column).to_numpy().astype(np.int64)
            if column.name in names
            else column.to_numpy()
            for column in self.warehouse.frame(f"SELECT {query}", [self.run])
        ]
