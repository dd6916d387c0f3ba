"""NCBI's tables of one replicon's proteins (.ptt) or RNAs (.rnt)."""

import re

from .gene_table import qualifiers
from .genes import Annotation, Feature
from .grid import Grid, Row
from .table import Table
from .track import LAST_POSITION, column_of, strands
from .track_names import stem

_QUALIFIERS = {"locus_tag": ("Synonym",), "gene": ("Gene",), "product": ("Product",)}
_ACCESSION = re.compile(r"[A-Z]{1,2}_?[A-Z]{0,6}\d{5,}(\.\d+)?\b")
_LENGTH = re.compile(r"\b[01]\.\.([0-9]{1,10})\b")
_TOTAL = re.compile(r"(?im)^([0-9]{1,9}) (proteins|RNAs)\b")


def ptt_header(grid: Grid) -> Row | None:
    return grid.header_with(["Location"], ["Strand"])


def read_ptt(grid: Grid, header: Row) -> Annotation:
    """The sequence is the accession that opens the title, or else the file's name."""
    title = "\n".join(" ".join(row.cells) for row in grid.head if row.line < header.line)
    accession, length, total = _ACCESSION.match(title), _LENGTH.search(title), _TOTAL.search(title)
    sequence = accession[0] if accession else stem(grid.path)
    table = Table(grid, header)
    if total and table.height < int(total[1]):
        problem = f"its title says {total[0]}, but it lists {table.height:,}: it is truncated."
        raise grid.error(None, f"{problem} Copy it again, or correct the title.")
    places = table.text(column_of(header, "Location"), required=True)
    spans = places.str.extract_groups(r"^<?([0-9]{1,10})\.\.>?([0-9]{1,10})$").struct.unnest()
    for row in spans.to_series().is_null().arg_true()[:1]:
        raise table.error(row, f"{places[row][:40]!r} is no location. Write it as 190..255.")
    is_rna = total[2].lower() == "rnas" if total else ".rnt" in grid.path.suffixes
    signs = strands(table, column_of(header, "Strand"))
    annotation = Annotation()
    for line, (start, end), strand, stated in zip(
        table.lines.tolist(), spans.rows(), signs, qualifiers(table, _QUALIFIERS), strict=True
    ):
        kind = _rna_type(stated.get("product", "")) if is_rna else "CDS"
        annotation.features.append(
            Feature(line, sequence, kind, int(start), int(end), strand, stated)
        )
    if length and 0 < int(length[1]) <= LAST_POSITION:
        annotation.lengths[sequence] = int(length[1])
    return annotation


def _rna_type(product: str) -> str:
    if re.search(r"\btRNA\b|^Anticodon", product):
        return "tRNA"
    return "rRNA" if re.search(r"ribosomal RNA|\brRNA\b", product) else "ncRNA"
