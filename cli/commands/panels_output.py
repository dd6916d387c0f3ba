"""What the commands of `panels.py` print, read back from their tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...warehouse.messages import count, some
from ..terminal import print_table
from .classify_output import print_accuracy

if TYPE_CHECKING:
    from ...warehouse.store import Run, Warehouse

MOST_SIZES = 16  # rows of a curve on a terminal, besides the chosen size and the last
MOST_FEATURES = 20


def print_ranking(warehouse: Warehouse, run: Run) -> None:
    scores = warehouse.rows(
        "SELECT size, accuracy, lower, upper,"
        " CASE WHEN chosen THEN 'chosen' WHEN as_good_as_best THEN 'yes' END"
        " FROM panel_scores ORDER BY size DESC",
        [run],
    )
    chosen = next(row for row in scores if row[-1] == "chosen")
    shown = {*scores[:: -(-len(scores) // MOST_SIZES)], chosen, scores[-1]}
    header = ["features", "accuracy", "lower", "upper", "as good as the best"]
    print_table(header, sorted(shown, reverse=True), digits=3)
    print(f"\n{_panel_in_words(run, *chosen[:2])}")
    _print_panel(warehouse, run, chosen[0])
    if run.parameters["size"]:
        print("\nWith the features chosen inside each fold:")
    else:
        print("\nIts row is optimistic, as it was picked. With the size chosen inside each fold:")
    print_accuracy(warehouse, run)
    if not run.parameters["size"]:
        query = "SELECT selection, count(*) FROM model_choices GROUP BY 1 ORDER BY 2 DESC, 1"
        sizes = (f"{size} ({folds})" for size, folds in warehouse.rows(query, [run]))
        print(f"The folds chose: {some(sizes)}.")
    print(f"To store a model on this panel, give `train` --features {run.name}.")


def print_ablation(warehouse: Warehouse, run: Run) -> None:
    ((held_out,),) = warehouse.rows("SELECT held_out FROM evaluations", [run])
    scores = warehouse.rows(
        "SELECT normalization, if(averaged, 'yes', 'no'), tests, accuracy, lower, upper"
        " FROM ablation_scores ORDER BY list_position($methods, normalization), averaged",
        [run],
        methods=run.parameters["normalizations"],
    )
    print(held_out)
    header = ["normalization", "averaged", "tests", "accuracy", "lower", "upper"]
    print_table(header, scores, digits=3)
    _hint_at_averaging(run)


def print_replicates(warehouse: Warehouse, run: Run) -> None:
    query = "SELECT library_replicates, test_replicates, accuracy FROM replicate_scores"
    scores = {(size, tested): score for size, tested, score in warehouse.rows(query, [run])}
    sizes, averaged = (sorted(set(axis)) for axis in zip(*scores, strict=True))
    print(
        f"Held-out accuracy by library samples of each {run.parameters['label']} (down) and "
        f"samples averaged into a test (across), over {count(run.parameters['draws'], 'draw')}:"
    )
    print_table(
        ["library", *map(str, averaged)],
        ([size, *(scores.get((size, tested)) for tested in averaged)] for size in sizes),
        digits=3,
    )
    print("Classes weigh equally. The table replicate_scores has the intervals.")
    _hint_at_averaging(run)


def print_sensitivity(warehouse: Warehouse, run: Run) -> None:
    found = warehouse.rows(
        "SELECT attribute, class_count, pearson, lower, upper, p_value, spearman"
        " FROM sensitivity_correlations ORDER BY attribute",
        [run],
    )
    for attribute, classes, pearson, lower, upper, p_value, spearman in found:
        rows = warehouse.rows(
            "SELECT class, value, sensitivity, lower, upper FROM class_sensitivities"
            " WHERE attribute = $attribute ORDER BY value, class",
            [run],
            attribute=attribute,
        )
        header = [run.parameters["label"], attribute, "sensitivity", "lower", "upper"]
        print_table(header, rows, digits=3)
        verdict = (
            "no correlation is defined: it needs 4 classes or more, which differ in both"
            if pearson is None
            else f"Pearson's r {pearson:.3f} (95% interval {lower:.3f} to {upper:.3f}, "
            f"p = {p_value:.3g}); Spearman's {spearman:.3f}"
        )
        print(
            f"Sensitivity against {attribute}, {count(classes, 'class', 'classes')}: {verdict}.\n"
        )


def _panel_in_words(run: Run, size: int, accuracy: float) -> str:
    wanted, features = run.parameters["accuracy"], count(size, "feature")
    if run.parameters["size"]:
        return f"The panel of {features}:"
    if wanted and accuracy >= wanted:
        return f"The smallest panel that keeps an accuracy of {wanted:g} has {features}:"
    missed = f"No panel reaches an accuracy of {wanted:g}. " if wanted else ""
    return f"{missed}The smallest panel that is as good as the best has {features}:"


def _print_panel(warehouse: Warehouse, run: Run, size: int) -> None:
    features = warehouse.rows(
        "SELECT rank, marker, feature, stability, best_rank || ' to ' || worst_rank"
        " FROM feature_ranks WHERE in_panel ORDER BY rank LIMIT $most",
        [run],
        most=MOST_FEATURES,
    )
    print_table(["rank", "marker", "feature", "stability", "rank in folds"], features, digits=2)
    if size > MOST_FEATURES:
        print(f"… and {size - MOST_FEATURES:,} more in the table feature_ranks.")


def _hint_at_averaging(run: Run) -> None:
    if not run.parameters["average_by"]:
        print("To see what averaging adds, give --average-by the attribute that names a specimen.")
