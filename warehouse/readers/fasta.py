"""FASTA files, with the line on which each record starts."""

import re
from collections.abc import Iterator


def is_fasta(text: bytes) -> bool:
    return re.match(rb"(?:\s|[;#].*)*+>", text) is not None


def fasta_records(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each record's line number, header and sequence lines. Comment lines are skipped."""
    before, *records = re.split(r"\n[ \t]*>", "\n" + text)
    line = before.count("\n") + 1
    for record in records:
        header, _, lines = record.partition("\n")
        yield line, header.strip(), re.sub(r"(?m)^;.*", "", lines) if ";" in lines else lines
        line += record.count("\n") + 1
