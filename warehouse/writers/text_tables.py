"""Query results as CSV and JSON."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TextIO

from ..messages import count, note

if TYPE_CHECKING:
    import polars as pl

_PART_CELLS = 1 << 24
_FORMULA = re.compile(r"\s*[=@]|\s*[-+](?!(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z|\Z)")


class _Guard:
    """Puts `'` before text that a spreadsheet would run as a formula."""

    def __init__(self) -> None:
        self.guarded = 0

    def __call__(self, cell: Any) -> Any:
        if isinstance(cell, str) and _FORMULA.match(cell):
            self.guarded += 1
            return f"'{cell}"
        return cell

    def report(self) -> None:
        if self.guarded:
            cells = count(self.guarded, "cell")
            note(f"Put ' before {cells} that a spreadsheet would run; see --verbatim.")


def write_csv(
    file: TextIO,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    separator: str = ",",
    verbatim: bool = False,
) -> None:
    """Unless `verbatim`, text that a spreadsheet would run as a formula gains a leading `'`."""
    guard, writer = _Guard(), csv.writer(file, delimiter=separator, lineterminator="\n")
    for part in ([header], rows):
        writer.writerows(part if verbatim else (map(guard, row) for row in part))
    guard.report()


def write_frame(
    file: TextIO, header: Sequence[str], frame: "pl.DataFrame", *, separator: str, verbatim: bool
) -> None:
    """As `write_csv`, but far faster on a frame that is mostly numbers."""
    import polars as pl

    write_csv(file, header, [], separator=separator, verbatim=verbatim)
    guard, texts = _Guard(), [] if verbatim else frame.select(pl.col(pl.String))
    frame = frame.with_columns(pl.Series(t.name, [*map(guard, t)], pl.String) for t in texts)
    for part in frame.iter_slices(max(1, _PART_CELLS // frame.width)):
        file.write(part.write_csv(separator=separator, include_header=False))
    guard.report()


def write_json(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """An array with one object a line."""
    file.write("[")
    for number, row in enumerate(rows):
        cells = (None if isinstance(c, float) and not math.isfinite(c) else c for c in row)
        record = json.dumps(
            dict(zip(header, cells, strict=True)), ensure_ascii=False, default=_plain
        )
        file.write(f"{',' if number else ''}\n{record}")
    file.write("\n]\n")


def _plain(value: object) -> object:
    return float(value) if isinstance(value, Decimal) else str(value)
