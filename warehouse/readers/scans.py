"""What the readers of scanner formats share: one array's spots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from ..messages import some
from .file_names import sample_name
from .grid import Grid, Row
from .numbers import MISSING
from .table import Table

PLACE = ("block", "spot_row", "spot_column")
FULL_SCALE = 65535  # of a 16-bit scanner
_CONTROL_COLUMNS = ("control type", "control", "is control", "spot type", "probe type", "status")
_CONTROL_MARKS = (
    r"(?i)^(-?1|true|yes|pos|neg|ignore|empty|blank|buffer)$|control|ctrl|beacon|^(posi|nega)tive"
)


class Channel(NamedTuple):
    """One value a spot. NaN is a number that the file lacks."""

    foreground: np.ndarray
    background: np.ndarray
    flag: np.ndarray
    is_bad: np.ndarray
    is_saturated: np.ndarray

    def part(self, spots: slice | np.ndarray) -> "Channel":
        return Channel(*(values[spots] for values in self))


@dataclass(frozen=True)
class Scan:
    """One array."""

    path: Path
    format: str
    layout: pl.DataFrame  # probe, name, is_control, and those of PLACE that the file gives
    channels: dict[str, Channel]  # reddest first
    attributes: dict[str, str] = field(default_factory=dict)
    name: str | None = None  # if the file gives one

    @property
    def sample(self) -> str:
        return self.name or sample_name(self.path)

    def part(self, spots: slice) -> Self:
        """The scan of only these spots."""
        channels = {name: channel.part(spots) for name, channel in self.channels.items()}
        return replace(self, layout=self.layout[spots], channels=channels)


class SpotTable:
    """The columns of a scanner's table that say what a spot is, and the numbers that it measured.

    `measures` are columns by the names to know them by; None is one that the file lacks. `ids`,
    `names` and `places` are column names, GenePix's by default. `probe_column` overrides `ids`.
    """

    def __init__(
        self,
        grid: Grid,
        header: Row,
        probe_column: str | None,
        measures: Mapping[str, int | None],
        *,
        ids: Sequence[str] = ("ID",),
        names: Sequence[str] = ("Name",),
        places: Sequence[Sequence[str]] = (("Block",), ("Row",), ("Column", "Col")),
        texts: Sequence[int | None] = (),
    ) -> None:
        self._id = header.find(*([probe_column] if probe_column else ids))
        if probe_column and self._id is None:
            problem = f"it has no column {probe_column!r}. Give --probe-column one of: "
            raise grid.error(header.line, f"{problem}{some(header.cells, most=12)}.")
        self._name, self._control = header.find(*names), header.find(*_CONTROL_COLUMNS)
        numeric = {p: header.find(*n) for p, n in zip(PLACE, places, strict=True)} | dict(measures)
        numeric = {name: column for name, column in numeric.items() if column is not None}
        wanted = (self._id, self._name, self._control, *texts, *numeric.values())
        self.table = Table(
            grid,
            header,
            columns=[c for c in wanted if c is not None],
            numeric=set(numeric.values()) - {self._id},
        )
        self._numeric = list(numeric.values())
        values = self.table.numbers(self._numeric, missing=(*MISSING, "error"))
        self._numbers = dict(zip(numeric, values.T, strict=True))
        self._absent = np.full(self.table.height, np.nan)

    def __getitem__(self, name: str) -> np.ndarray:
        """A measure or a place, which is all NaN if the file lacks it."""
        return self._numbers.get(name, self._absent)

    def has_whole_numbers(self) -> bool:
        """Whether all measures and places are whole numbers, plainly written, or blank."""
        return all(map(self.table.is_plain, self._numeric)) and not any(
            (values > np.floor(values)).any() for values in self._numbers.values()
        )

    def layout(self) -> pl.DataFrame:
        """`Scan.layout`. A spot that has no ID goes by its name."""
        blank = pl.Series(dtype=pl.String).clear(self.table.height)
        ids, names = (blank if c is None else self.table.text(c) for c in (self._id, self._name))
        is_control = np.zeros(self.table.height, bool)
        if self._control is not None:
            is_control = self.table.text(self._control).str.contains(_CONTROL_MARKS)
            is_control = is_control.fill_null(False)
        places = {
            name: pl.Series(self[name]).cast(pl.Int32, strict=False)
            for name in PLACE
            if name in self._numbers
        }
        probes = ids.fill_null(names).fill_null("") if ids.has_nulls() else ids
        names = blank if self._id in (None, self._name) else names
        return pl.DataFrame({"probe": probes, "name": names, "is_control": is_control, **places})
