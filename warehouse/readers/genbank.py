"""GenBank flat files of one or more records."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from ..messages import file_error
from .genes import Annotation, Feature, gene_type


def is_genbank(text: bytes) -> bool:
    return bool(re.search(rb"(?m)^LOCUS  ", text[:10_000]))


def read_genbank(path: Path, text: bytes) -> Annotation:
    if not text.rstrip().endswith(b"//"):
        raise file_error(path, None, "it is truncated: its last line is not //. Copy it again.")
    annotation = Annotation()
    for record in _records(path, text):
        name = record.id if record.id.strip(".") else record.name
        if not name or name in annotation.lengths or not len(record):
            problem = f"each record needs a length and a name of its own, and {name!r} lacks one."
            raise file_error(path, None, f"{problem} Correct its LOCUS line.")
        annotation.lengths[name] = len(record)
        if record.annotations.get("topology") == "circular":
            annotation.circular.add(name)
        for feature in record.features:
            if gene_type(feature.type):
                annotation.features += _parts(path, name, feature)
    return annotation


def _records(path: Path, text: bytes) -> list[Any]:
    from Bio import BiopythonParserWarning
    from Bio.GenBank.Scanner import GenBankScanner

    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonParserWarning):
            return list(GenBankScanner().parse_records(io.StringIO(text.decode())))
    except Exception as error:  # the parser raises many kinds
        cause = " ".join(str(error).split())[:200]
        problem = f"it is no valid GenBank file ({cause}). Export it again, or as GFF3."
        raise file_error(path, None, problem) from None


def _parts(path: Path, sequence: str, feature: Any) -> list[Feature]:
    qualifiers = {name.lower(): values[0] for name, values in feature.qualifiers.items()}
    if "pseudo" in qualifiers:
        qualifiers["pseudo"] = "true"
    try:
        parts = [
            (int(p.start) + 1, int(p.end), p.strand) for p in feature.location.parts if not p.ref
        ]
    except (AttributeError, TypeError):
        name = qualifiers.get("locus_tag") or qualifiers.get("gene") or "a gene"
        problem = f"the location of {name} in {sequence} cannot be read. Correct it."
        raise file_error(path, None, problem) from None
    if len(parts) > 1:
        qualifiers["id"] = qualifiers.get("gene") or f"{sequence}:{parts[0][0]}"
    return [
        Feature(None, sequence, feature.type, start, end, "-" if strand == -1 else "+", qualifiers)
        for start, end, strand in parts
    ]
