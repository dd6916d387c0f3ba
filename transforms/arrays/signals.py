"""Arrays × spots of log intensities, or of log ratios against a reference."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ...warehouse.engine import literal
from ...warehouse.matrices import pivot
from ...warehouse.messages import UserError, some
from ...warehouse.queries import sql_file
from ..selection import FeatureJob
from .loess import loess
from .recipe import Recipe

OFFSETS = {"ratio": 0.0, "subtract": 50.0, "none": 1.0}
_WORDS = {
    "ratio": "foreground / background",
    "subtract": "foreground − background",
    "none": "intensity",
}
_KEYS = ("source_sample", "source_marker")
_CELLS = (
    "SELECT sample AS source_sample, marker AS source_marker, position AS column_index, value"
    " FROM measurements"
)


@dataclass(frozen=True)
class Signal:
    """What is taken from each of a marker's arrays."""

    colours: int  # 0 for a matrix, 1, or 2 for red over green
    channel: str | None  # the one colour to take, where an array may have more
    background: str
    offset: float

    @property
    def is_two_colour(self) -> bool:
        return self.colours == 2

    @property
    def words(self) -> str:
        ratio = "ratio of two colours' " if self.is_two_colour else ""
        return f"log2 of {ratio}{_WORDS[self.background]}"


def choose_signal(arrays: pl.DataFrame, recipe: Recipe) -> Signal:
    """The signal that the recipe asks for, which must be of one kind on all the arrays."""
    kinds = {}
    for sample, listed, has_background in arrays["sample", "channels", "has_background"].rows():
        colours = _colours(sample, listed.split(",") if listed else [], recipe.channel)
        usual = "subtract" if colours == 2 else "ratio"
        background = recipe.background or (usual if has_background else "none")
        if background != "none" and not has_background:
            raise UserError(f"The array {sample!r} has no backgrounds. Leave out --background.")
        kinds.setdefault((colours, background), sample)
    if len(kinds) > 1:
        raise UserError(
            f"The arrays {some(map(repr, kinds.values()))} differ in their colours or backgrounds, "
            "or only some come from a matrix. Select one kind with --where, or one --channel."
        )
    ((colours, background),) = kinds
    offset = OFFSETS[background] if recipe.offset is None else recipe.offset
    return Signal(colours, recipe.channel, background, offset)


def _colours(sample: str, present: list[str], wanted: str | None) -> int:
    """How many of an array's channels are used."""
    is_clear = wanted in present if wanted else len(present) <= 2
    if not is_clear:
        raise UserError(
            f"The array {sample!r} has these channels: {some(present)}. Choose one with --channel."
        )
    return 1 if wanted else len(present)


def log_signals(
    job: FeatureJob, arrays: pl.DataFrame, signal: Signal, *, use_loess: bool
) -> np.ndarray:
    """Arrays × spots, with NaN where a spot is masked. Two colours give red over green.

    `use_loess` takes out the trend of each array's ratios with brightness.
    """
    spots = int(arrays["spots"].to_numpy().max())

    def load(query: str) -> np.ndarray:
        rows = arrays.select(_KEYS)
        return pivot(job.warehouse, query, job.sources, rows=rows, columns=spots, absent=np.nan)

    if not signal.colours:
        values = load(_CELLS)
        for row in (arrays["scale"] == "linear").arg_true():
            values[row] = _log_linear(values[row], signal.offset)
        return values
    values = load(_channel_query(signal, 1))
    if signal.is_two_colour:
        for ratios, green in zip(values, load(_channel_query(signal, 2)), strict=True):
            ratios -= green
            if use_loess:
                ratios -= loess(green + ratios / 2, ratios)
    return values


def _channel_query(signal: Signal, colour: int) -> str:
    """The log intensities of each array's first or second colour, or of the chosen channel."""
    return sql_file(__file__, "log_intensities").format(
        channel=literal(signal.channel)
        if signal.channel
        else f"split_part(channels, ',', {colour})",
        method=literal(signal.background),
        offset=f"{signal.offset!r}::DOUBLE",
    )


def _log_linear(row: np.ndarray, offset: float) -> np.ndarray:
    """A matrix's array as logarithms, with the floor of log_intensities.sql if need be."""
    shifted = np.maximum(row, 0) + offset
    return np.log2(shifted if offset else np.maximum(shifted, row[row > 0].min(initial=2) / 2))
