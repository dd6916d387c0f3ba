"""Named DNA sequences, of clones or probes, from FASTA or a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..messages import file_error
from .fasta import fasta_records, is_fasta
from .grid import Grid, Row
from .spreadsheet import is_workbook
from .table import Table
from .taxonomy import RANKS, Lineage, named, parse_lineage, split_header
from .text import doubt_last_line, read_text

_SEQUENCE = (
    *("sequence", "seq", "probe sequence", "sequence 5-3"),
    *("oligo sequence", "oligonucleotide sequence", "dna"),
)
_NAME = (
    *("name", "id", "probe", "clone", "sample", "accession"),
    *("probe name", "probe id", "clone id", "clone name"),
    *("oligo name", "oligo id", "sequence name", "sequence id"),
)
_LINEAGE = ("taxonomy", "lineage", "taxon")
_FEWEST_BASES = 6  # that tell a first row of name and sequence from a header
# RNA reads as DNA, inosine and masked or missing bases as any base; gaps and blanks go.
_TO_DNA = str.maketrans("UIX?", "TNNN", "-.~ \t\n\xa0")
_WITHOUT_BASES = str.maketrans("", "", "ACGTRYSWKMBDHVN")
_USEARCH_TAGS = re.compile(r";\w+=.*")  # such as ;size=12;
_ENDS = re.compile(r"\A\s*5['′’]|3['′’]\s*\Z")


@dataclass(frozen=True)
class Record:
    line: int
    name: str
    sequence: str
    lineage: Lineage


def read_sequences(path: Path) -> list[Record]:
    """Read sequences as upper-case IUPAC DNA without gaps. Names must differ."""
    text = None if is_workbook(path) else read_text(path, "sequences", "probes")
    if text:
        doubt_last_line(path, text)
    found = (
        _from_fasta(text.decode())
        if text and is_fasta(text)
        else _from_table(Grid(path, text=text))
    )
    records: dict[str, Record] = {}
    for line, name, letters, lineage in found:
        sequence = _as_dna(letters)
        if not name:
            raise file_error(path, line, "a sequence has no name. Give it one.")
        if not sequence:
            raise file_error(path, line, f"{name!r} has no bases. Add them, or delete it.")
        if odd := sequence.translate(_WITHOUT_BASES):
            problem = f"{name!r} holds {odd[0]!r}, which is no IUPAC base. Give DNA or RNA."
            raise file_error(path, line, problem)
        if name in records:
            problem = f"{name!r} is also the name on line {records[name].line}. Rename one."
            raise file_error(path, line, problem)
        records[name] = Record(line, name, sequence, lineage)
    return list(records.values())


def _as_dna(letters: str) -> str:
    return (_ENDS.sub("", letters) if "5" in letters else letters).upper().translate(_TO_DNA)


def _from_fasta(text: str) -> Iterator[tuple[int, str, str, Lineage]]:
    """A name is the header's first word; or its whole title, where first words repeat.

    A header that is all lineage, as in dada2's files, is named by its lowest taxon and its place.
    """
    records = [(line, *split_header(header), bases) for line, header, bases in fasta_records(text)]
    titles = [
        _USEARCH_TAGS.sub("", title) or _named_after(lineage, place)
        for place, (_, title, lineage, _) in enumerate(records, 1)
    ]
    words = ["".join(title.split()[:1]) for title in titles]
    names = words if len(set(words)) == len(words) else titles
    for name, (line, _, lineage, bases) in zip(names, records, strict=True):
        yield line, name, bases, lineage


def _named_after(lineage: Lineage, place: int) -> str:
    return f"{lineage[-1][1].replace(' ', '_')}#{place}" if lineage else ""


def _from_table(grid: Grid) -> Iterator[tuple[int, str, str, Lineage]]:
    table = Table(grid, _header(grid))
    header = table.header
    bases = header.find(*_SEQUENCE)
    others = [column for column in table.columns if column != bases]
    if bases is None or not others:
        raise grid.error(header.line, "no column names the sequences. Add one, headed `name`.")
    names = header.find(*_NAME)
    ranks = {rank: header.find(rank) for rank in (RANKS[0], "kingdom", *RANKS[1:])}

    def cells(column: int | None) -> list[str]:
        return [""] * table.height if column is None else table.text(column).fill_null("").to_list()

    by_rank = zip(*map(cells, ranks.values()), strict=True)
    lineages = [
        parse_lineage(whole) or named(zip(ranks, taxa, strict=True))
        for whole, taxa in zip(cells(header.find(*_LINEAGE)), by_rank, strict=True)
    ]
    columns = cells(others[0] if names is None else names), cells(bases), lineages
    return zip(table.lines.tolist(), *columns, strict=True)


def _header(grid: Grid) -> Row:
    """The row with a sequence column; or a made-up one, for bare pairs of name and sequence."""
    if header := grid.header_with(_SEQUENCE):
        return header
    first = grid.head[0].cells
    bases = _as_dna(first[1]) if len(first) == 2 else ""
    if len(bases) >= _FEWEST_BASES and not bases.translate(_WITHOUT_BASES):
        return Row(0, 0, ["name", "sequence"])
    raise grid.error(
        grid.head[0].line,
        "it is not FASTA, and has no column headed `sequence`. Give either of those. "
        "A 0/1 matrix goes to `ingest controls`, and intensities to `ingest intensities`.",
    )
