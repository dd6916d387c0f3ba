"""Wiggle and bedGraph: any mix of fixedStep, variableStep and bedGraph sections."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ..look_ahead import look_ahead
from ..messages import UserError, file_error
from . import numbers
from .track import LAST_POSITION, Track, repeated_sequences
from .wiggle_sections import KEYWORD, Piece, Scanner

_FIELDS = {
    "bedGraph": ("sequence", "start", "end", "value"),
    "variableStep": ("start", "value"),
    "fixedStep": ("value",),
}
_TYPES = {"sequence": pl.String, "start": pl.Int32, "end": pl.Int32, "value": pl.Float32}
_BEDGRAPH_ROW = rb"[ \t]*\S[^\t\n]*?[ \t]+-?\d[\d.e+]*[ \t]+\d[\d.e+]*[ \t]+\S+[ \t]*(?:\n|\Z)"
_COMMENTS = rb'(?:[ \t]*(?:"?#.*)?\n)*+'
_OPENING = re.compile(rb'(?i)%b(?:[ \t]*"?%b|%b)' % (_COMMENTS, KEYWORD, _BEDGRAPH_ROW))
_TABLE_HEADER = re.compile(rb"(?im)^#\S*[ \t]+pos(ition)?[ \t]")


@dataclass(frozen=True)
class _Part:
    """Some rows of a track. Their sequences are kept apart, as runs of one name."""

    track: str
    spans: pl.DataFrame  # start_pos, end_pos, value
    runs: pl.DataFrame  # len, value


def is_wiggle(text: bytes) -> bool:
    opening = _OPENING.match(text[:100_000])
    return bool(opening) and not _TABLE_HEADER.search(opening[0])


def read_wiggle(path: Path, text: bytes) -> list[Track]:
    """One track for each name that the file's `track` lines give."""
    tracks: dict[str, list[_Part]] = defaultdict(list)
    groups = _alike(Scanner(path).blocks(text))
    for part in look_ahead(lambda pieces: _part(path, pieces), groups, depth=2):
        tracks[part.track].append(part)
    if not tracks:
        raise file_error(path, None, "it holds no values. Export it again.")
    return [Track(_joined(p), name if len(tracks) > 1 else None) for name, p in tracks.items()]


def _alike(blocks: Iterable[list[Piece]]) -> Iterator[list[Piece]]:
    """Each block's pieces of one track and form, so that many short sections are parsed at once."""
    for pieces in blocks:
        groups = defaultdict(list)
        for piece in pieces:
            groups[piece.section.track, piece.section.form].append(piece)
        yield from groups.values()


def _joined(parts: list[_Part]) -> pl.DataFrame:
    runs = pl.concat([part.runs for part in parts], how="vertical_relaxed")
    sequence = repeated_sequences(runs["value"], runs["len"])
    spans = pl.concat([part.spans for part in parts], rechunk=True)
    return spans.insert_column(0, sequence.alias("sequence"))


def _part(path: Path, pieces: list[Piece]) -> _Part:
    """Pieces of one track and form as 1-based closed spans."""
    section, counts = pieces[0].section, [piece.count for piece in pieces]
    text = b"".join(piece.text for piece in pieces)
    cells = _plain_cells(text, section.form, sum(counts))
    if cells is None:
        cells = _loose_cells(path, pieces, text)
    if section.form == "bedGraph":
        runs = cells["sequence"].rle().struct.unnest()
        start, end = cells["start"].to_numpy() + 1, cells["end"].to_numpy()
    else:
        runs = pl.DataFrame({"len": counts, "value": [each.section.sequence for each in pieces]})
        start, end = _stepped_spans(pieces, cells)
    for row in np.flatnonzero((start < 1) | (end < start) | (end > LAST_POSITION))[:1]:
        rule = "from 0, and an end lies past its start" if "end" in cells else "from 1"
        problem = f"in {section.form}, positions count {rule}; the limit is {LAST_POSITION:,}."
        raise _error(path, pieces, int(row), f"{problem} Correct it.")
    spans = pl.DataFrame({"start_pos": start, "end_pos": end}).cast(pl.Int32)
    return _Part(section.track, spans.with_columns(cells["value"]), runs)


def _stepped_spans(pieces: list[Piece], cells: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of fixedStep or variableStep lines."""
    counts = np.array([piece.count for piece in pieces])
    first, step, span = np.array(
        [(p.section.start, p.section.step, p.section.span) for p in pieces]
    ).T
    if "start" in cells:
        start = cells["start"].to_numpy()
    else:
        place = np.arange(cells.height) - (counts.cumsum() - counts).repeat(counts)
        start = first.repeat(counts) + place * step.repeat(counts)
    return start, start + (span - 1).repeat(counts)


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


def _loose_cells(path: Path, pieces: list[Piece], text: bytes) -> pl.DataFrame:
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


def _error(path: Path, pieces: list[Piece], row: int, problem: str) -> UserError:
    lines = np.concatenate([np.arange(p.line, p.line + p.count) for p in pieces])
    return file_error(path, int(lines[row]), problem)
