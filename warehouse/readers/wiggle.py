"""Wiggle and bedGraph: any mix of fixedStep, variableStep and bedGraph sections."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ..messages import UserError, file_error
from . import numbers
from .track import LAST_POSITION, Track, as_sequences, note_open_end

_BLOCK = 1 << 22
_FIELDS = {
    "bedGraph": ("sequence", "start", "end", "value"),
    "variableStep": ("start", "value"),
    "fixedStep": ("value",),
}
_TYPES = {"sequence": pl.Categorical, "start": pl.Int32, "end": pl.Int32, "value": pl.Float32}
_KEYWORD = rb"(track|browser|fixedStep|variableStep)(?=\s)"
_NO_DATA = re.compile(rb'(?i)[ \t]*"?(?:#|\n|' + _KEYWORD + rb")")
_BEDGRAPH_ROW = rb"[ \t]*\S[^\t\n]*?[ \t]+-?\d[\d.e+]*[ \t]+\d[\d.e+]*[ \t]+\S+[ \t]*(?:\n|\Z)"
_OPENING = re.compile(
    rb'(?i)(?:[ \t]*(?:"?#.*)?\n)*+(?:[ \t]*"?' + _KEYWORD + b"|" + _BEDGRAPH_ROW + b")"
)
_TABLE_HEADER = re.compile(rb"(?im)^#\S*[ \t]+pos(ition)?[ \t]")
_FOUR_FIELDS = re.compile(rb"(?m)^[ \t]*+\S++([ \t]++\S++){3}")
_SETTING = re.compile(r"""(\w+)=(?:"+([^"]*)"|'([^']*)'|(\S+))""")

# The first two bytes of the lines that _NO_DATA may match. Only those lines are looked at singly.
_SUSPECT = np.zeros((256, 256), bool)
_SUSPECT[list(b'#\n \t"')] = True
for _first, _second in (b"tr", b"br", b"fi", b"va"):
    _SUSPECT[np.ix_([_first, _first - 32], [_second, _second - 32])] = True


@dataclass(frozen=True)
class _Section:
    """What the declarations so far say of the next data line."""

    track: str = ""
    form: str = "bedGraph"
    sequence: str = ""
    start: int = 0
    step: int = 1
    span: int = 1


@dataclass(frozen=True)
class _Piece:
    """Consecutive data lines."""

    section: _Section
    line: int
    count: int
    text: bytes


def is_wiggle(text: bytes) -> bool:
    opening = _OPENING.match(text[:100_000])
    return bool(opening) and not _TABLE_HEADER.search(opening[0])


def read_wiggle(path: Path, text: bytes) -> list[Track]:
    """One track for each name that the file's `track` lines give."""
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for pieces in _Scanner(path).blocks(text):
        alike: dict[tuple[str, str], list[_Piece]] = defaultdict(list)
        for piece in pieces:
            alike[piece.section.track, piece.section.form].append(piece)
        for (track, _), group in alike.items():
            parts[track].append(_rows(path, group))
    if not parts:
        raise file_error(path, None, "it holds no values. Export it again.")
    note_open_end(path, text)
    return [
        Track(
            rows.with_columns(sequence=as_sequences(rows["sequence"])),
            name if len(parts) > 1 else None,
        )
        for name, rows in zip(parts, map(pl.concat, parts.values()), strict=True)
    ]


class _Scanner:
    """Parts data lines from the others, and follows the declarations among those."""

    def __init__(self, path: Path) -> None:
        self.path, self.section, self.line = path, _Section(), 1

    def blocks(self, text: bytes) -> Iterator[list[_Piece]]:
        start = 0
        while start < len(text):
            stop = text.find(b"\n", start + _BLOCK) + 1 or len(text)
            block = text[start:stop]
            yield list(self._pieces(block if block.endswith(b"\n") else block + b"\n"))
            start = stop

    def _pieces(self, block: bytes) -> Iterator[_Piece]:
        codes = np.frombuffer(block, np.uint8)
        ends = codes == ord("\n")
        if not (_SUSPECT[codes[0]].any() or (ends[:-1] & (codes[1:] != codes[0])).any()):
            yield from self._data(block, int(np.count_nonzero(ends)))  # all start alike, as `chr`
            return
        starts = np.concatenate([[0], np.flatnonzero(ends) + 1])
        suspect = _SUSPECT[codes[starts[:-1]], codes.take(starts[:-1] + 1, mode="clip")]
        done = 0
        for row in np.flatnonzero(suspect).tolist():
            if found := _NO_DATA.match(block, starts[row]):
                if row > done:
                    yield from self._data(block[starts[done] : starts[row]], row - done)
                if found[1]:
                    self._declare(found[1].lower(), block[found.end() : starts[row + 1]].decode())
                done, self.line = row + 1, self.line + 1
        if done < len(starts) - 1:
            yield from self._data(block[starts[done] :], len(starts) - 1 - done)

    def _data(self, text: bytes, count: int) -> Iterator[_Piece]:
        """Lines of four fields are bedGraph, which needs no declaration to end a section."""
        last_line = text.rfind(b"\n", 0, -1) + 1
        if self.section.form != "bedGraph" and _FOUR_FIELDS.match(text, last_line):
            cut = next(_FOUR_FIELDS.finditer(text)).start()
            if before := text.count(b"\n", 0, cut):
                yield self._piece(text[:cut], before)
            self.section, text, count = _Section(self.section.track), text[cut:], count - before
        yield self._piece(text, count)

    def _piece(self, text: bytes, count: int) -> _Piece:
        piece = _Piece(self.section, self.line, count, text)
        self.line += count
        if self.section.form == "fixedStep":
            following = self.section.start + count * self.section.step
            self.section = replace(self.section, start=following)
        return piece

    def _declare(self, keyword: bytes, rest: str) -> None:
        settings = {key.lower(): "".join(value) for key, *value in _SETTING.findall(rest)}
        if keyword == b"track":
            self.section = _Section(settings.get("name", "").strip())
        elif keyword != b"browser":
            form = "fixedStep" if keyword == b"fixedstep" else "variableStep"
            given = [settings.get("start", "" if form == "fixedStep" else "1")]
            given += [settings.get("step", "1"), settings.get("span", "1")]
            bases = [int(n) if re.fullmatch(r"[0-9]{1,10}", n) else 0 for n in given]
            if not settings.get("chrom") or not all(0 < n <= LAST_POSITION for n in bases):
                example = "start=1 step=10 " if form == "fixedStep" else ""
                raise file_error(
                    self.path,
                    self.line,
                    f"the declaration is incomplete, or has a number that is not 1 or more. "
                    f"Write it as: {form} chrom=NAME {example}span=10",
                )
            self.section = _Section(self.section.track, form, settings["chrom"], *bases)


def _rows(path: Path, pieces: list[_Piece]) -> pl.DataFrame:
    """Pieces of one form as 1-based closed spans."""
    form, counts = pieces[0].section.form, [piece.count for piece in pieces]
    text = b"".join(piece.text for piece in pieces)
    cells = _plain_cells(text, form, sum(counts))
    if cells is None:
        cells = _loose_cells(path, pieces, text)

    def setting(name: str) -> np.ndarray:
        return np.repeat([getattr(piece.section, name) for piece in pieces], counts)

    if form == "bedGraph":
        sequence, start, end = (
            cells["sequence"],
            cells["start"].to_numpy() + 1,
            cells["end"].to_numpy(),
        )
    else:
        names = pl.Series([piece.section.sequence for piece in pieces], dtype=pl.Categorical)
        sequence = names.gather(np.repeat(np.arange(len(pieces)), counts))
        if form == "variableStep":
            start = cells["start"].to_numpy()
        else:
            place = np.arange(cells.height) - np.repeat(np.cumsum(counts) - counts, counts)
            start = setting("start") + place * setting("step")
        end = start + setting("span") - 1
    for row in np.flatnonzero((start < 1) | (end < start) | (end > LAST_POSITION))[:1]:
        rule = "from 0, and an end lies past its start" if form == "bedGraph" else "from 1"
        problem = f"in {form}, positions count {rule}; the limit is {LAST_POSITION:,}. Correct it."
        raise _error(path, pieces, int(row), problem)
    spans = {"start_pos": start.astype(np.int32), "end_pos": end.astype(np.int32)}
    return pl.DataFrame({"sequence": sequence, **spans, "value": cells["value"]})


def _plain_cells(text: bytes, form: str, count: int) -> pl.DataFrame | None:
    """The fast way, for lines as programs write them."""
    try:
        cells = pl.read_csv(
            text,
            has_header=False,
            separator="\t" if b"\t" in text else " ",
            quote_char=None,
            schema={name: _TYPES[name] for name in _FIELDS[form]},
        )
    except pl.exceptions.PolarsError:
        return None
    return None if cells.height != count or any(c.has_nulls() for c in cells) else cells


def _loose_cells(path: Path, pieces: list[_Piece], text: bytes) -> pl.DataFrame:
    """Any spacing and spelling of numbers. Raises for the first line that does not fit."""
    form = pieces[0].section.form
    fields = _FIELDS[form]
    lines = pl.Series(text.decode().split("\n")[:-1])
    words = lines.str.extract_all(r"\S+")
    wrong = words.list.len() != len(fields)
    columns = {}
    for place, name in enumerate(fields):
        cells = words.list.get(place, null_on_oob=True).str.strip_chars('"')
        if name == "sequence":
            parsed, wrong = cells, wrong | (cells == "")
        elif name == "value":
            parsed = _values(cells)
            wrong |= parsed.is_null() & ~cells.str.to_lowercase().is_in(numbers.MISSING)
        else:
            parsed = cells.cast(pl.Float64, strict=False)
            wrong |= ((parsed % 1 != 0) | (parsed.abs() > LAST_POSITION)).fill_null(True)
        columns[name] = parsed.cast(_TYPES[name], strict=False)
    for row in wrong.fill_null(True).arg_true()[:1]:
        raise _error(
            path,
            pieces,
            row,
            f"{lines[row][:60]!r} is no {form} line ({', '.join(fields)}). Correct it, with a "
            "decimal point in the value; if it is the last line, the file may be truncated.",
        )
    return pl.DataFrame(columns)


def _values(cells: pl.Series) -> pl.Series:
    tidy = numbers.tidy(cells)
    if numbers.decimal_marks(tidy) == {","}:
        tidy = numbers.plain_spelling(tidy, ",")
    return tidy.cast(pl.Float32, strict=False)


def _error(path: Path, pieces: list[_Piece], row: int, problem: str) -> UserError:
    lines = np.concatenate([np.arange(p.line, p.line + p.count) for p in pieces])
    return file_error(path, int(lines[row]), problem)
