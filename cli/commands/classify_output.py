"""What the classifying commands print, read back from their tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...warehouse.messages import count, note, some
from ..terminal import print_table

if TYPE_CHECKING:
    from ...warehouse.store import Run, Warehouse

MOST_ROWS = 100  # of predictions on a terminal
MOST_COLUMNS = 15  # of a landscape
OTHER_FIGURES = {"balanced_accuracy": "balanced accuracy", "mcc": "MCC", "roc_auc": "ROC AUC"}

_SETTING = "concat_ws(' ', kernel, model) || ' with transform ' || transform"


def print_accuracy(warehouse: Warehouse, run: Run) -> None:
    """What was held out, and the overall figures."""
    ((held_out,),) = warehouse.rows("SELECT held_out FROM evaluations", [run])
    ((right, tests),) = warehouse.rows(
        "SELECT count_if(predicted = actual), count(*) FROM predictions", [run]
    )
    query = "SELECT metric, value, lower, upper FROM metrics WHERE class IS NULL"
    figures = {metric: values for metric, *values in warehouse.rows(query, [run])}
    accuracy, lower, upper = figures["accuracy"]
    others = [f"{text} {figures[m][0]:.3f}" for m, text in OTHER_FIGURES.items() if m in figures]
    print(held_out)
    print(
        f"Held-out accuracy {accuracy:.3f} (95% interval {lower:.3f} to {upper:.3f}): "
        f"{right:,} of {tests:,} right."
    )
    print(f"Majority baseline {figures['baseline'][0]:.3f}; {', '.join(others)}.")
    if "permutation_p" in figures:
        print(
            f"With labels shuffled by group {count(run.parameters['permutations'], 'time')}, mean "
            f"accuracy was {figures['permuted_accuracy'][0]:.3f}: "
            f"p = {figures['permutation_p'][0]:.3g}."
        )


def print_training(warehouse: Warehouse, run: Run) -> None:
    print_accuracy(warehouse, run)
    by_class = warehouse.rows(
        "SELECT class, (SELECT count(*) FROM training_samples t WHERE t.class = a.class),"
        " a.value, a.lower, a.upper, m.value"
        " FROM metrics a JOIN metrics m USING (class)"
        " WHERE a.metric = 'accuracy' AND m.metric = 'mcc' ORDER BY class",
        [run],
    )
    print()
    header = [run.parameters["label"], "samples", "accuracy", "lower", "upper", "MCC"]
    print_table(header, by_class, digits=3)
    print()
    final = warehouse.frame(
        f"SELECT {_SETTING} AS setting, selection, c, gamma, degree, theta, k, shrinkage"
        " FROM model_choices WHERE fold IS NULL",
        [run],
    ).row(0, named=True)
    setting, selection = final.pop("setting"), final.pop("selection")
    terms = "".join(f", {name} {value:.4g}" for name, value in final.items() if value is not None)
    print(f"Stored model: {setting}{terms}{f', on {selection}' if selection else ''}.")
    _print_choices(warehouse, run, _SETTING)


def print_predictions(warehouse: Warehouse, run: Run) -> None:
    table = warehouse.frame(
        "SELECT sample, coalesce(predicted, '(unlike the library)') AS predicted, confidence,"
        " runner_up, novelty, nearest, actual, replicates FROM predictions ORDER BY sample",
        [run],
    )
    if table["actual"].is_null().all():
        table = table.drop("actual")
    if not run.parameters["average_by"]:
        table = table.drop("replicates")
    print_table(table.columns, table.head(MOST_ROWS).rows(), digits=3)
    if table.height > MOST_ROWS:
        print(f"… and {table.height - MOST_ROWS:,} more in the table predictions.")
    if novel := table.filter(table["confidence"].is_null())["sample"].to_list():
        print(f"Unlike anything in the library, so given no label: {some(novel)}.")
        print("For those, runner_up is the class that comes nearest.")


def print_landscape(warehouse: Warehouse, run: Run) -> None:
    ((held_out,),) = warehouse.rows("SELECT held_out FROM evaluations", [run])
    points = warehouse.rows(
        "SELECT log2_c, log2_gamma, accuracy, stage, best FROM search_scores ORDER BY 1, 2", [run]
    )
    scores = {(c, gamma): score for c, gamma, score, stage, _ in points if stage == 1}
    cs, gammas = (_thinned(list(dict.fromkeys(axis))) for axis in zip(*scores, strict=True))
    print(f"{held_out} Scores by log2 C (down) and log2 gamma (across):")
    print_table(
        ["log2 C", *("score" if gamma is None else f"{gamma:g}" for gamma in gammas)],
        ([c, *(_score(scores[c, gamma]) for gamma in gammas)] for c in cs),
    )
    for c, gamma, score, *_ in (point for point in points if point[-1]):
        place = f"log2 C = {c:g}" + ("" if gamma is None else f", log2 gamma = {gamma:g}")
        print(f"The highest of {count(len(points), 'point')} scores {score:.3f}, at {place}.")
    if failed := sum(point[2] is None for point in points):
        print(f"A fit did not converge at {count(failed, 'point')}, which have no score.")
    print(
        "This is a landscape, not held-out accuracy: its peak is picked on the folds that score "
        "it. `train --model svm` tunes inside the folds, and gives the figure to report."
    )


def print_comparison(warehouse: Warehouse, run: Run) -> None:
    scores = warehouse.rows(
        "SELECT markers, model, accuracy, lower, upper,"
        " CASE WHEN chosen THEN 'chosen' WHEN as_good_as_best THEN 'yes' END"
        " FROM marker_scores WHERE class IS NULL ORDER BY marker_count, markers, model",
        [run],
    )
    header = ["markers", "model", "accuracy", "lower", "upper", "as good as the best"]
    print_table(header, scores, digits=3)
    markers, model, *_ = next(row for row in scores if row[-1] == "chosen")
    print(f"\nThe smallest set that is as good as the best: {markers}, with {model}.")
    print("Its row is optimistic, as it was picked. With the choice made inside each fold:")
    print_accuracy(warehouse, run)
    _print_choices(warehouse, run, "selection")
    print(f"To store a model on that set, give `train` --features {run.name}.")


def _print_choices(warehouse: Warehouse, run: Run, choice: str) -> None:
    choices = warehouse.rows(
        f"SELECT {choice}, count(*), sum(unconverged) FROM model_choices"
        " WHERE fold IS NOT NULL AND inner_accuracy IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1",
        [run],
    )
    if choices:
        print(f"The folds chose: {some((f'{name} ({n})' for name, n, _ in choices), most=4)}.")
    if failed := sum(row[2] for row in choices):
        note(f"Passed over {count(failed, 'setting')} whose fit did not converge.")


def _thinned(values: list[float]) -> list[float]:
    return values[:: -(-len(values) // MOST_COLUMNS)]


def _score(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"
