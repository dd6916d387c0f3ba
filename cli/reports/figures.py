"""The look of every figure, the pieces that several share, and their files."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, NullFormatter

from ...warehouse.datasets import as_numbers
from ...warehouse.messages import note
from .page import Page

WIDTH = 9.0  # inches
MANY = 1500  # marks; more are stored as an image, which bounds a page's size
LONGEST_LABEL = 36
LEGEND_ROW = 0.18  # inches
NO_GROUP = "(none)"

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK = COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#222222"),
)
GREY, PALE = "#8a8f98", "#e8eaed"
SHAPES = "os^DvPX<>*"  # 7 colours and 10 shapes give 70 different marks

_UNLABELLED = re.compile(r"(_child\d+|_nolegend_)?")  # matplotlib's own labels

# Used where installed, for scripts that DejaVu Sans lacks.
_FALLBACKS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"),
)
_installed = {font.name for font in fontManager.ttflist}
_STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *filter(_installed.__contains__, _FALLBACKS), "sans-serif"],
    "font.size": 9,
    "text.parse_math": False,  # `$x$` is a name, not a formula
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.hashsalt": "microprint",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "legend.frameon": False,
    "lines.markersize": 4.5,
}
matplotlib.rcdefaults()
matplotlib.rcParams.update(_STYLE)


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    figure: Figure

    def svg(self) -> str:
        """An element for a page. Its text stays text, so the browser's fonts draw any script."""
        text = io.StringIO()
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        with _missing_glyphs():
            self.figure.savefig(text, format="svg", dpi=160, metadata=metadata)
        return text.getvalue()[text.getvalue().index("<svg") :]

    def save(self, path: Path) -> None:
        with _missing_glyphs() as missing:
            self.figure.savefig(path, dpi=300)
        if missing and path.suffix != ".svg":
            note(f"{path}: no installed font has all its letters. Save SVG, or install Noto Sans.")


@contextmanager
def _missing_glyphs() -> Iterator[list[warnings.WarningMessage]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.filterwarnings("always", "Glyph .* missing")
        yield caught


def figure(page: Page, name: str, caption: str, height: float, width: float = WIDTH) -> Figure:
    """Add an empty figure to the page's section. `name` is the stem of its file."""
    made = Figure((width, height), layout="constrained")
    page.sections[-1].plots.append(Plot(name, caption, made))
    return made


def short(name: object, longest: int = LONGEST_LABEL) -> str:
    """A user's name as a label of one line. Tables hold it in full."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def name_ticks(axis: Axis, names: Sequence[object] | pl.Series, **style: Any) -> None:
    axis.set_ticks(range(len(names)), [short(name) for name in names], **style)


def name_rows(axes: Axes, names: Sequence[object] | pl.Series, **style: Any) -> None:
    """Label the rows 0, 1… from the top down."""
    name_ticks(axes.yaxis, names, **style)
    axes.set_ylim(len(names) - 0.4, -0.6)


def plain_numbers(axis: Axis) -> None:
    """Write 10,000 as that, also on a log axis."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def label_inches(names: Iterable[object]) -> float:
    """About how much room the longest of these names takes as a label."""
    return 0.068 * max((len(short(name)) for name in names), default=0)


def legend(axes: Axes, title: str | None = None) -> None:
    """Explain the axes' labelled marks: at the right of the figure, or below it if many."""
    made: Any = axes.get_figure()
    marks = [*axes.lines, *axes.collections, *axes.patches]
    marks = [mark for mark in marks if not _UNLABELLED.fullmatch(str(mark.get_label()))]
    names = [mark.get_label() for mark in marks]
    place, columns = "outside right upper", 1
    if len(names) + 2 > made.get_figheight() / LEGEND_ROW:
        place = "outside lower center"
        columns = int(made.get_figwidth() / (label_inches(names) + 0.45))
        made.set_figheight(made.get_figheight() + LEGEND_ROW * (len(names) // columns + 2))
    style = {"fontsize": 8, "alignment": "left", "handletextpad": 0.4, "columnspacing": 0.6}
    heading = title and short(title)
    made.legend(marks, names, title=heading, loc=place, ncols=columns, **style)


def by_group(frame: pl.DataFrame, most: int) -> list[tuple[str, pl.DataFrame]]:
    """Split rows by the column `group`: in numeric or else text order, then those with none.

    With more than `most` groups, all rows are one nameless group.
    """
    levels = frame["group"].drop_nulls().unique().sort()
    if not 0 < len(levels) <= most:
        return [("", frame)]
    if (numbers := as_numbers(levels)) is not None:
        levels = levels.gather(numbers.arg_sort(nulls_last=True))
    parts = frame.partition_by("group", as_dict=True)
    unknown = [(NO_GROUP, parts[None,])] if (None,) in parts else []
    return [(short(level), parts[level,]) for level in levels] + unknown


def colour(index: int, name: str) -> str:
    """The colour of a group from `by_group`."""
    return GREY if name == NO_GROUP else COLOURS[index % len(COLOURS)]


def scatter(axes: Axes, points: pl.DataFrame) -> bool:
    """Plot columns `x` and `y` with a colour and shape for each `group`. Tell if there are any."""
    groups = by_group(points, len(COLOURS) * len(SHAPES))
    for index, (name, rows) in enumerate(groups):
        axes.plot(
            rows["x"],
            rows["y"],
            SHAPES[index % len(SHAPES)],
            color=colour(index, name),
            markersize=5 if points.height < 400 else 3,
            markeredgewidth=0,
            alpha=0.85,
            label=name,
            rasterized=points.height > MANY,
        )
    return len(groups) > 1


def segments(*corners: Any) -> np.ndarray:
    """One coordinate of many short paths, as one line with gaps, which is quick to draw."""
    columns = np.broadcast_arrays(*(np.asarray(corner, float) for corner in corners), np.nan)
    return np.stack(columns, axis=1).ravel()


def intervals(axes: Axes, rows: pl.DataFrame, at: Any, **style: Any) -> None:
    """Plot `accuracy` from left to right, with a line from `lower` to `upper`, at heights `at`."""
    style = {"color": BLUE, "marker": "o"} | style
    axes.plot(segments(rows["lower"], rows["upper"]), segments(at, at), color=style["color"], lw=1)
    axes.plot(rows["accuracy"], at, linestyle="", **style)
    axes.set(xlim=(-0.02, 1.02), xlabel="Held-out accuracy (share right), with 95% interval")
    axes.grid(axis="x", color=PALE)
