"""The shared table reader, first half: a file's separator, first rows and header.

A format looks at `Grid.head` to recognize its header, then asks for the `Table` below it.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from .. import limits
from ..messages import UserError, file_error
from .spreadsheet import is_workbook, sheet_text
from .text import read_text

BLANKS = " \t\n\0\xa0\u200b\ufeff"
HEAD_ROWS = 400
_HEAD_BYTES = 1 << 13  # the head ends here, once it has enough rows of one width to judge by
_QUOTED_CELL = re.compile(r'"(?<![^\t;,|\n ]")[^"]*(?:""[^"]*)*"')  # opens at a cell's start
_NUMBERS_BY_SPACES = re.compile(r" *[\d.,]*\d( +\d[\d.,]*)+ *")

csv.field_size_limit(1 << 24)


def key(name: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Row:
    """One row near the top of a file, with its cells stripped."""

    line: int
    last_line: int  # a quoted cell may span lines
    cells: list[str]

    @cached_property
    def keys(self) -> list[str]:
        return [key(cell) for cell in self.cells]

    @cached_property
    def filled(self) -> set[int]:
        return {column for column, cell in enumerate(self.cells) if cell}

    def find(self, *names: str) -> int | None:
        """The column of the first of `names` that the row has, compared by `key`."""
        return next((self.keys.index(k) for k in map(key, names) if k in self.keys), None)


class Grid:
    """Delimited text or a workbook's sheet. Pass `text` if the file was already read.

    `commands` are the `ingest` commands that the file should suit, as in `read_text`.
    """

    def __init__(self, path: Path, *commands: str, text: bytes | None = None) -> None:
        self.path = path
        if text is None:
            text = sheet_text(path) if is_workbook(path) else read_text(path, *commands)
        text = re.sub(rb'\A"?sep=.?"?.?(?=\n)', b"", text)  # Excel's hint is no row
        separator = "\t" if is_workbook(path) else self._choose_separator(text)
        if separator == " ":
            text, separator = _spaces_to_tabs(text), "\t"
        self.text, self.separator = text, separator
        self.head = list(self._head(text, separator))
        if not self.head:
            raise self.error(None, "it holds no rows. Export it again.")

    @cached_property
    def has_quotes(self) -> bool:
        return b'"' in self.text

    def error(self, line: int | None, problem: str) -> UserError:
        return file_error(self.path, line, problem)

    def header_with(self, *wanted: Sequence[str]) -> Row | None:
        """The first row that has one name from each of the `wanted` lists."""
        found = (row for row in self.head if all(row.find(*n) is not None for n in wanted))
        return next(map(self._with_row_names, found), None)

    def header(self) -> Row:
        """The first row that names the columns in use below it. Titles and notes fill fewer."""
        body = self.head[len(self.head) // 2 :]
        uses = Counter(column for row in body for column in row.filled)
        used = sorted(column for column, times in uses.items() if 2 * times > len(body))
        for row in self.head:
            row = self._with_row_names(row)
            names = [cell for cell in row.cells if cell]
            is_note = len(names) <= 2 and (names[0].endswith(":") or names[0].startswith("# "))
            gaps = sum(column not in row.filled for column in used[1:])
            if not is_note and gaps * 10 <= len(used) - 1 and len(names) >= min(len(used) - 1, 2):
                return row
        raise self.error(self.head[0].line, "no row names every column. Add a header row.")

    def _with_row_names(self, header: Row) -> Row:
        """R leaves the first column out of the header: give that column an empty name."""
        below = [row for row in self.head if row.line > header.line]
        width = len(header.cells)
        shifted = all(len(row.cells) == width + 1 and row.cells[-1] for row in below)
        if below and shifted and width > 1 and self.separator == "\t":
            return Row(header.line, header.last_line, ["", *header.cells])
        return header

    def rows(self, text: bytes, separator: str, *, first_line: int = 1) -> Iterator[Row]:
        """The rows of `text` that are not empty. Exact about quotes and lines, but slow."""
        lines = (line.decode() for line in io.BytesIO(text))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = first_line
        try:
            for cells in reader:
                last_line = first_line + reader.line_num - 1
                if len(cells) > limits.COLUMNS:
                    raise self.error(line, f"it has over {limits.COLUMNS:,} columns, the limit.")
                if any(cells := [cell.strip(BLANKS) for cell in cells]):
                    yield Row(line, last_line, cells)
                line = last_line + 1
        except csv.Error:
            raise self.error(line, "a cell never ends. Close its quotation mark.") from None

    def _head(self, text: bytes, separator: str) -> Iterator[Row]:
        size, widths = 0, Counter()
        for row in islice(self.rows(text, separator), HEAD_ROWS):
            yield row
            size += sum(map(len, row.cells)) + len(row.cells)
            widths[len(row.filled) > 2 and len(row.cells)] += 1
            if size > _HEAD_BYTES and any(w and rows > 20 for w, rows in widths.items()):
                return

    def _choose_separator(self, text: bytes) -> str:
        """The separator that gives the most rows one width; a tab if most rows have one."""
        start = b"".join(islice(io.BytesIO(text), HEAD_ROWS)).decode()
        unquoted = _QUOTED_CELL.sub("x", start) if '"' in start else start
        bare = [line for line in unquoted.split("\n") if line.strip()]
        if 2 * sum("\t" in line for line in bare) > len(bare):
            return "\t"
        if 2 * sum(bool(_NUMBERS_BY_SPACES.fullmatch(line)) for line in bare) > len(bare):
            return " "

        def agreeing(separator: str) -> int:
            widths = Counter(line.count(separator) for line in bare if separator in line)
            return max(widths.values(), default=0)

        best = max("\t;,|", key=agreeing)
        spaced = Counter(len(line.split()) for line in bare).most_common(1)
        if 4 * agreeing(best) <= len(bare) and spaced and spaced[0][0] > 1:
            return " " if spaced[0][1] > 0.8 * len(bare) else best
        return best


def _spaces_to_tabs(text: bytes) -> bytes:
    """Each run of spaces between cells as one tab."""
    if b'"' in text:
        return b"\n".join(b"\t".join(re.findall(rb'"[^"]*"|\S+', s)) for s in text.split(b"\n"))
    return b"\n".join(b"\t".join(line.split()) for line in io.BytesIO(text)) + b"\n"
