"""The reports of `tune` and `compare-markers`."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from ...warehouse.messages import count
from .classification import held_out_accuracy
from .figures import BLUE, COLOURS, GREY, SHAPES, VERMILION, figure, intervals, legend, name_rows
from .methods_classify import MODELS
from .page import Page, sql

MOST_COMBINATIONS = 40  # in a figure
SCORE = "Cross-validated score (share right)"


def tune(page: Page) -> None:
    page.title = f"SVM parameters for {page.run.parameters['label']}"
    page.section("Landscape")
    points = page.table("Points, from the highest score", sql("search_scores"))
    has_gamma = points["log2_gamma"].count() > 0
    caption = "The score at each point of the grid. The star is the highest."
    if has_gamma:
        caption += " Dots are later, finer stages; a white cell did not converge."
    axes = figure(page, "landscape", caption, 5 if has_gamma else 3, 7).subplots()
    (_surface if has_gamma else _curve)(axes, points)
    best = points.row(0, named=True)
    place = f"log2 C = {best['log2_c']:g}"
    place += f", log2 γ = {best['log2_gamma']:g}" if has_gamma else ""
    page.answer = (
        f"The highest of {count(points.height, 'point')} scores {best['score']:.1%}, at {place}. "
        "That is optimistic, as the folds that score it also picked it: report the held-out "
        "accuracy of “train --model svm”, which tunes inside the folds."
    )


def _surface(axes: Axes, points: pl.DataFrame) -> None:
    coarse, fine = points.filter(stage=1), points.filter(pl.col("stage") > 1)
    gammas, column = np.unique(coarse["log2_gamma"], return_inverse=True)
    cs, row = np.unique(coarse["log2_c"], return_inverse=True)
    scores = np.full((len(cs), len(gammas)), np.nan)
    scores[row, column] = coarse["score"].to_numpy()
    scale: dict[str, Any] = {"vmin": points["score"].min(), "vmax": points["score"].max()}
    mesh = axes.pcolormesh(_edges(gammas), _edges(cs), scores, rasterized=True, **scale)
    style = {"s": 9, "linewidths": 0.2, "edgecolors": "black", "rasterized": True}
    axes.scatter(fine["log2_gamma"], fine["log2_c"], c=fine["score"], **style, **scale)
    axes.plot(points["log2_gamma"][0], points["log2_c"][0], "*", ms=15, mfc="white", mec="black")
    axes.set(xlabel="Kernel scale (log2 γ)", ylabel="Penalty (log2 C)")
    axes.figure.colorbar(mesh, ax=axes, label=SCORE)


def _edges(centres: np.ndarray) -> np.ndarray:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return np.append(centres - half, centres[-1] + half)


def _curve(axes: Axes, points: pl.DataFrame) -> None:
    ordered = points.sort("log2_c")
    axes.plot(ordered["log2_c"], ordered["score"], "o-", color=BLUE, markersize=3)
    axes.plot(points["log2_c"][0], points["score"][0], "*", ms=15, color=VERMILION)
    axes.set(xlabel="Penalty (log2 C)", ylabel=SCORE, ylim=(0, 1.05))


def compare_markers(page: Page) -> None:
    page.title = f"Markers for {page.run.parameters['label']}"
    page.section(
        "Marker combinations",
        "The chosen row is optimistic, as it was picked from these. The sections below repeat the "
        "choice inside each training fold.",
    )
    scores = page.table("Each combination and model", sql("marker_scores"))
    _combinations(page, scores)
    page.table("Accuracy by class", sql("marker_classes"))
    markers, model = scores.filter("chosen").select("markers", "model").row(0)
    page.answer = (
        f"The smallest set of markers that is as good as the best is {markers}, with "
        f"{MODELS[model]}. With that choice made inside each fold, {held_out_accuracy(page)}"
    )


def _combinations(page: Page, scores: pl.DataFrame) -> None:
    ranked = scores.sort("chosen", "accuracy", descending=True, maintain_order=True)
    best = ranked["markers"].unique(maintain_order=True).head(MOST_COMBINATIONS)
    shown = scores.filter(pl.col("markers").is_in(best.implode()))
    names, models = shown["markers"].unique(maintain_order=True), shown["model"].unique().sort()
    caption = f"Accuracy of {count(len(names), 'combination')}, from the fewest markers."
    height = 1.1 + len(names) * (0.12 + 0.11 * len(models))
    axes = figure(page, "markers", caption, height).subplots()
    for index, model in enumerate(models):
        rows = shown.filter(model=model)
        places = rows["markers"].cast(pl.Enum(names)).to_physical().to_numpy()
        at = places + 0.7 * ((index + 0.5) / len(models) - 0.5)
        intervals(axes, rows, at, color=COLOURS[index], marker=SHAPES[index], label=model)
        if (chosen := rows["chosen"].to_numpy()).any():
            ring = {"mfc": "none", "mec": "black", "markersize": 12, "label": "Chosen"}
            axes.plot(rows["accuracy"].filter(chosen), at[chosen], "o", **ring)
    axes.axvline(page.metrics()["baseline"], color=GREY, linestyle="--", label="Baseline")
    name_rows(axes, names)
    legend(axes)
