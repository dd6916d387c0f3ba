"""Annotations as plain tables: a start, an end and a strand a row."""

from collections.abc import Mapping, Sequence

import polars as pl

from .genes import Annotation, Feature
from .grid import Grid
from .table import Table
from .track import (
    END_COLUMNS,
    SEQUENCE_COLUMNS,
    START_COLUMNS,
    UNNAMED_SEQUENCE,
    column_of,
    positions,
    strands,
)

_QUALIFIERS = {
    "sequence": SEQUENCE_COLUMNS,
    "type": ("feature", "type", "feature type"),
    "locus_tag": ("locus tag", "locus", "gene id", "systematic name"),
    "name": ("name",),
    "gene": ("gene", "symbol", "gene name"),
    "product": ("product", "description"),
    "orf_classification": ("orf classification",),
}


def read_gene_table(grid: Grid) -> Annotation:
    """Without a column of feature types, every row is a gene."""
    header = grid.header_with(START_COLUMNS, END_COLUMNS, ["strand"])
    if header is None:
        raise grid.error(
            grid.head[0].line,
            "it is no GFF3, GenBank or PTT file, and no table with the columns start, end and "
            "strand. For a file of measurements, use `microprint ingest tracks`.",
        )
    table = Table(grid, header)
    if (column := header.find(*SEQUENCE_COLUMNS)) is not None:
        table.text(column, required=True)
    rows = zip(
        table.lines.tolist(),
        positions(table, column_of(header, *START_COLUMNS)).tolist(),
        positions(table, column_of(header, *END_COLUMNS)).tolist(),
        strands(table, column_of(header, "strand")),
        qualifiers(table, _QUALIFIERS),
        strict=True,
    )
    annotation = Annotation()
    for line, start, end, strand, stated in rows:
        sequence, kind = stated.get("sequence", UNNAMED_SEQUENCE), stated.get("type", "gene")
        annotation.features.append(Feature(line, sequence, kind, start, end, strand, stated))
    return annotation


def qualifiers(table: Table, columns: Mapping[str, Sequence[str]]) -> list[dict[str, str]]:
    """Each row's cells by qualifier, for those of the `columns` that the table has."""
    found = {name: table.header.find(*spellings) for name, spellings in columns.items()}
    cells = {name: table.text(c).fill_null("") for name, c in found.items() if c is not None}
    return pl.DataFrame(cells).to_dicts() if cells else [{} for _ in range(table.height)]
