"""Transcripts as GFF3."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

_IN_SEQID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_IN_VALUE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029%;=&,]|^ | $")


def percent_encoded(text: str, reserved: re.Pattern[str]) -> str:
    return reserved.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)


def write_gff(path: Path, transcripts: pl.DataFrame, sequences: pl.DataFrame) -> None:
    """`transcripts` is from transcript_rows.sql; `sequences` has sequence, length, circular."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in _lines(transcripts, sequences))


def _lines(transcripts: pl.DataFrame, sequences: pl.DataFrame) -> Iterator[str]:
    yield "##gff-version 3"
    for name, length, _ in sequences.rows():
        yield f"##sequence-region {percent_encoded(name, _IN_SEQID)} 1 {length}"
    for name, length, _ in sequences.filter("circular").rows():
        region = {"sequence": name, "start_pos": 1, "end_pos": length, "strand": "."}
        yield _line(region, "region", {"ID": [f"region:{name}"], "Is_circular": ["true"]})
    for row in transcripts.iter_rows(named=True):
        attributes = {
            "ID": [row["transcript"]],
            "Name": [row["transcript"]],
            "transcript_type": [row["type"]],
            "level": [f"{row['level']:.3f}"],
            "genes": row["gene_ids"],
            "gene_names": row["gene_names"],
        }
        utrs = {name: [str(row[name])] for name in ("utr5", "utr3") if row[name] is not None}
        yield _line(row, "transcript", attributes | utrs)


def _line(row: Mapping[str, Any], kind: str, attributes: Mapping[str, Sequence[str] | None]) -> str:
    stated = (
        f"{name}={','.join(percent_encoded(value, _IN_VALUE) for value in values)}"
        for name, values in attributes.items()
        if values
    )
    seqid = percent_encoded(row["sequence"], _IN_SEQID)
    place = f"{row['start_pos']}\t{row['end_pos']}\t.\t{row['strand']}\t."
    return f"{seqid}\tmicroprint\t{kind}\t{place}\t{';'.join(stated)}"
