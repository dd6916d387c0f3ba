"""Parts the data lines of a wiggle or bedGraph file from its declarations and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..messages import file_error
from .track import LAST_POSITION

BLOCK_BYTES = 1 << 22
KEYWORD = rb"(track|browser|fixedStep|variableStep)(?=\s)"

_NO_DATA = re.compile(rb'(?i)[ \t]*"?(?:#|\n|' + KEYWORD + rb")")
_FOUR_FIELDS = re.compile(rb"(?m)^[ \t]*+\S++([ \t]++\S++){3}")
_SETTING = re.compile(r"""(\w+)=(?:"+([^"]*)"|'([^']*)'|(\S+))""")
_COMMENT = re.compile(r"\s#.*")
_DEFAULTS = {
    "fixedStep": {"chrom": "", "start": "", "step": "1", "span": "1"},
    "variableStep": {"chrom": "", "start": "1", "step": "1", "span": "1"},
}


@dataclass(frozen=True)
class Section:
    """What the declarations so far say of the next data line."""

    track: str = ""
    form: str = "bedGraph"
    sequence: str = ""
    start: int = 0
    step: int = 1
    span: int = 1


@dataclass(frozen=True)
class Piece:
    """`count` consecutive data lines of one section, from line number `line`."""

    section: Section
    line: int
    count: int
    text: bytes


class Scanner:
    """Goes through a file once, and follows its declarations."""

    def __init__(self, path: Path) -> None:
        self._path, self._section, self._line = path, Section(), 1

    def blocks(self, text: bytes) -> Iterator[list[Piece]]:
        """The pieces of data, about BLOCK_BYTES of them at a time."""
        start = 0
        while start < len(text):
            stop = text.find(b"\n", start + BLOCK_BYTES) + 1 or len(text)
            block = text[start:stop]
            yield list(self._pieces(block if block.endswith(b"\n") else block + b"\n"))
            start = stop

    def _pieces(self, block: bytes) -> Iterator[Piece]:
        codes = np.frombuffer(block, np.uint8)
        starts = np.append(0, np.flatnonzero(codes == ord("\n")) + 1)
        done = 0
        for row in _suspects(codes, starts[:-1]):
            if found := _NO_DATA.match(block, starts[row]):
                yield from self._data(block[starts[done] : starts[row]], row - done)
                if found[1]:
                    self._declare(found[1].lower(), block[found.end() : starts[row + 1]].decode())
                done, self._line = row + 1, self._line + 1
        yield from self._data(block[starts[done] :], len(starts) - 1 - done)

    def _data(self, text: bytes, count: int) -> Iterator[Piece]:
        """Lines of four fields are bedGraph, which needs no declaration to end a section."""
        last_line = text.rfind(b"\n", 0, -1) + 1
        if self._section.form != "bedGraph" and _FOUR_FIELDS.match(text, last_line):
            cut = next(_FOUR_FIELDS.finditer(text)).start()
            if before := text.count(b"\n", 0, cut):
                yield self._piece(text[:cut], before)
            self._section, text, count = Section(self._section.track), text[cut:], count - before
        if count:
            yield self._piece(text, count)

    def _piece(self, text: bytes, count: int) -> Piece:
        piece = Piece(self._section, self._line, count, text)
        self._line += count
        if self._section.form == "fixedStep":
            following = self._section.start + count * self._section.step
            self._section = replace(self._section, start=following)
        return piece

    def _declare(self, keyword: bytes, rest: str) -> None:
        if keyword == b"track":
            self._section = Section(_settings(rest).get("name", "").strip())
        elif keyword != b"browser":
            form = "fixedStep" if keyword == b"fixedstep" else "variableStep"
            self._section = self._stepped(form, _COMMENT.sub("", rest))

    def _stepped(self, form: str, stated: str) -> Section:
        """A setting that cannot be read is refused, as its default would misplace every value."""
        settings = _DEFAULTS[form] | _settings(stated)
        unknown = settings.keys() - _DEFAULTS[form].keys()
        unread = _SETTING.sub("", stated).strip(' \t\n"')
        given = (settings[name] for name in ("start", "step", "span"))
        bases = [int(number) if re.fullmatch(r"[0-9]{1,10}", number) else 0 for number in given]
        in_range = min(bases) >= 1 and max(bases) <= LAST_POSITION
        if unknown or unread or not settings["chrom"] or not in_range:
            example = "start=1 step=10 " if form == "fixedStep" else ""
            raise file_error(
                self._path,
                self._line,
                "the declaration lacks a setting, has an unknown one, or has a number under 1. "
                f"Write it as: {form} chrom=NAME {example}span=10",
            )
        return Section(self._section.track, form, settings["chrom"], *bases)


def _settings(text: str) -> dict[str, str]:
    return {key.lower(): "".join(value) for key, *value in _SETTING.findall(text)}


def _suspects(codes: np.ndarray, starts: np.ndarray) -> list[int]:
    """The lines whose first two bytes could open no data line. Only these are looked at singly."""
    first, second = codes.take(starts), codes.take(starts + 1, mode="clip")
    suspect = np.zeros(len(starts), bool)
    for mark in b'#\n \t"':
        suspect |= first == mark
    lower_case = 0x20
    for one, two in (b"tr", b"br", b"fi", b"va"):
        suspect |= (first | lower_case == one) & (second | lower_case == two)
    return np.flatnonzero(suspect).tolist()
