"""Feature runs that copy a choice which an earlier run made from the same labels."""

from collections.abc import Iterator

from ...transforms.features import rebuild_features
from ...warehouse.messages import UserError, count
from ...warehouse.store import Run, Warehouse


def comparison_behind(warehouse: Warehouse, features: Run, label: str) -> tuple[Run, Run] | None:
    """The comparison whose chosen markers `features --markers` copies, and features to choose from.

    Those are built as `features` was, but with all the markers that were compared.
    """
    if not features.parameters["selection"]["markers"]:
        return None
    for run in _choices(warehouse, features, label, "compare-markers"):
        compared = warehouse.run(run.parameters["features"])
        own, candidates = _markers(warehouse, features), _markers(warehouse, compared)
        if own == chosen_markers(warehouse, run) != candidates:
            return run, _widened(warehouse, features, compared)
    return None


def chosen_markers(warehouse: Warehouse, comparison: Run) -> str:
    return warehouse.rows("SELECT markers FROM marker_scores WHERE chosen", [comparison])[0][0]


def refuse_copied_panel(warehouse: Warehouse, features: Run, label: str) -> None:
    """Refuse features that are just the best of a ranking, left by dropping the rest."""
    for run in _choices(warehouse, features, label, "rank-features"):
        own = set(warehouse.rows("SELECT marker, feature FROM feature_columns", [features]))
        ranked = warehouse.rows("SELECT marker, feature FROM feature_ranks ORDER BY rank", [run])
        if len(own) < len(ranked) and own == set(ranked[: len(own)]):
            raise UserError(
                f"--features {features.name} holds just the {count(len(own), 'feature')} that "
                f"{run.name} ranked best on these labels, so even noise would score well. Give "
                f"`train` --features {run.name}, which chooses the panel afresh in each fold."
            )


def _choices(warehouse: Warehouse, features: Run, label: str, kind: str) -> Iterator[Run]:
    """Runs of a kind that saw this label on some of these samples, the latest first."""
    shared = "FROM training_samples SEMI JOIN feature_members USING (sample) LIMIT 1"
    for run in reversed(warehouse.runs(features.dataset, kind)):
        same_label = run.parameters["label"].casefold() == label.casefold()
        if same_label and warehouse.rows(shared, [run, features]):
            yield run


def _widened(warehouse: Warehouse, features: Run, compared: Run) -> Run:
    selection = compared.parameters["selection"]
    drop = {"missing": "drop"} if selection["missing"] == "drop" else {}
    return rebuild_features(warehouse, features, markers=selection["markers"], **drop)


def _markers(warehouse: Warehouse, features: Run) -> str:
    query = "SELECT DISTINCT marker FROM feature_columns ORDER BY marker"
    return ",".join(marker for (marker,) in warehouse.rows(query, [features]))
