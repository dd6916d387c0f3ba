"""What the readers of tracks and annotations share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from .grid import Row
from .table import Table

LAST_POSITION = 2_000_000_000
JUDGED_ROWS = 100_000  # enough of a track to tell probes from coverage
MOST_ZEROS = 0.01  # the share of probes that may read zero; coverage has more
UNNAMED_SEQUENCE = "genome"
SEQUENCE_COLUMNS = (
    *("sequence name", "seqid", "seqname", "seqnames", "chr", "chrom", "chromosome"),
    *("genomic accession", "contig", "scaffold", "replicon", "sequence"),
)
START_COLUMNS = ("start", "start pos", "chromStart", "start position", "begin", "left")
END_COLUMNS = ("end", "end pos", "chromEnd", "end position", "stop", "right")
STRAND = pl.Enum(["+", "-", "."])
STRAND_SPELLINGS = {
    **dict.fromkeys(("+", "1", "+1", "plus", "f", "fwd", "forward", "w", "watson"), "+"),
    **dict.fromkeys(("-", "−", "-1", "minus", "r", "rev", "reverse", "c", "crick"), "-"),
    **dict.fromkeys((".", "*", "?", "0", "none"), "."),
}


@dataclass(frozen=True)
class Track:
    """One series of values along a genome, with the signs that its file gave them.

    `rows` has sequence (an Enum), start_pos, end_pos and value, and may have strand and copies.
    """

    rows: pl.DataFrame
    name: str | None = None  # if the file holds several, or names its one
    lengths: Mapping[str, int] = field(default_factory=dict)
    kind: str | None = None  # probes or coverage, if the format settles it


def as_sequences(names: pl.Series) -> pl.Series:
    """Sequence names as an Enum, in order of appearance, with one look-up for each run."""
    runs = names.rle().struct.unnest()
    return repeated_sequences(runs["value"].cast(pl.String), runs["len"])


def repeated_sequences(names: pl.Series, counts: Sequence[int] | pl.Series) -> pl.Series:
    """Each name `counts` times over, as an Enum in order of appearance."""
    firsts = names.cast(pl.Enum(names.unique(maintain_order=True)))
    return pl.Series(firsts.to_physical().to_numpy().repeat(counts)).cat.to(firsts.dtype)


def positions(table: Table, column: int, *, least: int = 1) -> np.ndarray:
    """A column of whole numbers of bases, in which any separator groups thousands."""
    cells = table.text(column, required=True)
    values = cells.cast(pl.Int64, strict=False)
    if values.has_nulls():
        grouped = cells.str.contains(r"^[1-9]\d{0,2}(\D\d{3})+$")
        plain = cells.str.replace_all(r"\D", "").zip_with(grouped, cells.str.replace(",", "."))
        values = plain.cast(pl.Float64, strict=False)
    valid = (values.is_between(least, LAST_POSITION) & (values % 1 == 0)).fill_null(False)
    for row in (~valid).arg_true()[:1]:
        raise table.error(
            row,
            f"{table.names[column]} is {cells[row][:40]!r}, where a whole number from {least} to "
            f"{LAST_POSITION:,} belongs. Correct it.",
        )
    return values.cast(pl.Int32).to_numpy()


def strands(table: Table, column: int) -> pl.Series:
    """A column of strands as +, - or a dot."""
    cells = table.text(column).fill_null(".")
    spelled = {cell: STRAND_SPELLINGS.get(cell.lower().lstrip("'")) for cell in cells.unique()}
    signs = cells.replace_strict(spelled, return_dtype=STRAND)
    for row in signs.is_null().arg_true()[:1]:
        raise table.error(row, f"{cells[row][:40]!r} is no strand. Write +, - or a dot.")
    return signs


def column_of(header: Row, *names: str) -> int:
    """The place of a column that the header is known to have."""
    column = header.find(*names)
    assert column is not None
    return column
