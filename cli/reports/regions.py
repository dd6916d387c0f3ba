"""Which stretches of a genome the report of transcripts draws."""

import re
from dataclasses import dataclass

from ...warehouse.messages import UserError, some
from .page import Page, sql

WINDOW = 20_000  # bases of the region that is picked without being asked for
FLANK = 3_000  # bases on each side of a gene or transcript
MOST_REGIONS = 8

_SPAN = re.compile(r"(?:(.*):)?\s*(\d[\d,]*)\s*(?:-|–|\.\.)\s*(\d[\d,]*)")


@dataclass(frozen=True)
class Region:
    sequence: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.sequence}:{self.first:,}-{self.last:,}"


def regions(page: Page) -> list[Region]:
    """Those of `--region`; or else the window that holds most types of transcript."""
    if len(page.view.region) > MOST_REGIONS:
        raise UserError(f"A report draws up to {MOST_REGIONS} regions. Give fewer.")
    if page.view.region:
        return [_parsed(page, text.strip()) for text in page.view.region]
    return [Region(*page.frame(sql("varied_window"), window=WINDOW).row(0))]


def _parsed(page: Page, text: str) -> Region:
    matches = page.frame("SELECT * FROM sequence_matches WHERE run = $run ORDER BY sequence")
    lengths = dict(matches.select("sequence", "length").rows())
    spellings = {name: name for name in lengths} | dict(
        matches["track_sequence", "sequence"].rows()
    )
    if text in spellings:
        return Region(spellings[text], 1, lengths[spellings[text]])
    if (found := page.frame(sql("named_place"), name=text)).height:
        sequence, first, last = found.row(0)
        return Region(sequence, max(first - FLANK, 1), min(last + FLANK, lengths[sequence]))
    span = _SPAN.fullmatch(text)
    sequence = span and spellings.get(span[1] or (next(iter(lengths)) if len(lengths) == 1 else ""))
    if not span or not sequence:
        raise UserError(
            f"--region {text!r} is no gene, transcript or sequence of this run. Give one, or "
            f"SEQUENCE:START-END. Its sequences are: {some(lengths)}."
        )
    first, last = (int(number.replace(",", "")) for number in span.groups()[1:])
    first, last = max(first, 1), min(last, lengths[sequence])
    if first >= last:
        raise UserError(
            f"--region {text!r} is empty. Give a start below the end, within the "
            f"{lengths[sequence]:,} bases of {sequence}."
        )
    return Region(sequence, first, last)
