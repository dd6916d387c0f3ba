"""Query results as CSV and JSON."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, TextIO

from ..messages import count, note

_FORMULA = re.compile(r"\s*[=@]|\s*[-+](?!(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z|\Z)")


def write_csv(
    file: TextIO,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    separator: str = ",",
    verbatim: bool = False,
) -> None:
    """Unless `verbatim`, text that a spreadsheet would run as a formula gains a leading `'`."""
    guarded = 0

    def safe(cell: object) -> object:
        nonlocal guarded
        if isinstance(cell, str) and _FORMULA.match(cell):
            guarded += 1
            return f"'{cell}"
        return cell

    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    for part in ([header], rows):
        writer.writerows(part if verbatim else (map(safe, row) for row in part))
    if guarded:
        note(f"Put ' before {count(guarded, 'cell')} that a spreadsheet would run; see --verbatim.")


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
