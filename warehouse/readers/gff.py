"""GFF3 annotations, with or without a version line or a ##FASTA section, and their GTF kin."""

import re
from pathlib import Path
from urllib.parse import unquote

from ..messages import file_error
from .fasta import fasta_records
from .genes import Annotation, Feature
from .track import LAST_POSITION

_FEATURE = re.compile(
    rb"(?m)^[^#\t\n][^\t\n]*\t[^\t\n]*\t[^\t\n]+(\t\d[\d.e+]*){2}\t[^\t\n]*(\t\S{1,3}){2}"
    rb"\t(\S*[=;.]|gene_id )"
)
_FASTA = re.compile(r"\n(?:##FASTA|(?=>))")
_REGION = re.compile(r"##sequence-region\s+(\S+)\s+\d+\s+([0-9]{1,10})\b")
_POSITION = re.compile(r"[0-9]{1,10}(\.0+)?|[1-9](\.[0-9]{1,5})?[eE]\+0[5-9]")  # R writes 1e+05
_WANTED = (
    "id|parent|name|gene|gene_id|gene_name|locus_tag|product|description|gene_biotype|biotype"
    "|pseudo|pseudogene|is_circular|orf_classification"
)
_QUALIFIER = re.compile(rf'(?i); *({_WANTED})(?:=([^;]*)| +"+([^"]*)")')


def is_gff(text: bytes) -> bool:
    return text.lstrip().startswith(b"##gff-version") or bool(_FEATURE.search(text[:100_000]))


def read_gff(path: Path, text: bytes) -> Annotation:
    body, *fasta = _FASTA.split(text.decode(), maxsplit=1)
    annotation = Annotation()
    for number, line in enumerate(body.split("\n"), 1):
        if region := _REGION.match(line):
            annotation.lengths[unquote(region[1])] = int(region[2])
        elif line.strip() and not line.lstrip(' "').startswith("#"):
            annotation.features.append(_feature(path, number, line))
    for feature in annotation.features:
        if (feature.get("is_circular") or "").lower() == "true":
            annotation.circular.add(feature.sequence)
            annotation.lengths.setdefault(feature.sequence, feature.end)
    for _, title, bases in fasta_records("".join(fasta)):
        for name in title.split()[:1]:
            annotation.lengths.setdefault(name, len("".join(bases.split())))
    annotation.lengths = {n: b for n, b in annotation.lengths.items() if 0 < b <= LAST_POSITION}
    return annotation


def _unquoted(cell: str) -> str:
    """A cell without the quotation marks that R or a spreadsheet put around it."""
    return cell[1:].removesuffix('"') if cell.startswith('"') else cell


def _feature(path: Path, number: int, line: str) -> Feature:
    cells = [cell.strip() for cell in line.split("\t")]
    if '"' in line:
        cells = [*map(_unquoted, cells)]
    if len(cells) < 9 or not cells[0]:
        raise file_error(
            path,
            number,
            "a GFF line has 9 columns with tabs between them, and this one does not. "
            "Correct it; if it is the last line, the file may be truncated.",
        )
    sequence, _, kind, start, end, _, strand, _, attributes = cells[:9]
    if not (_POSITION.fullmatch(start) and _POSITION.fullmatch(end) and strand in (*"+-.?",)):
        problem = f"{start[:20]!r}, {end[:20]!r} and {strand[:20]!r} are no start, end and strand."
        raise file_error(path, number, f"{problem} Correct the line.")
    qualifiers = {
        name.lower(): unquote(plain or quoted).strip()
        for name, plain, quoted in _QUALIFIER.findall(f";{attributes}")
    }
    strand = strand.replace("?", ".")
    return Feature(
        number, unquote(sequence), kind, int(float(start)), int(float(end)), strand, qualifiers
    )
