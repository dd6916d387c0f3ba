"""`ingest annotation`: the genes and sequences of one genome, from one file or several."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ...warehouse.draft import Draft
from ...warehouse.messages import count, file_error, note, some
from ...warehouse.readers import genbank, gff, ptt
from ...warehouse.readers.gene_table import read_gene_table
from ...warehouse.readers.genes import Annotation, merge_genes
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.spreadsheet import is_workbook
from ...warehouse.readers.text import doubt_last_line, read_text

_PLACE = ("sequence", "start_pos", "end_pos", "strand")


def write_annotation(draft: Draft, paths: Sequence[Path], *, circular: bool) -> None:
    """Write `genes` and `annotation_sequences`. `circular` makes every sequence so."""
    rows, lengths, rings = [], {}, set()
    for path in paths:
        annotation = _read(path)
        rows += merge_genes(path, annotation)
        rings |= annotation.circular
        for name, length in annotation.lengths.items():
            if lengths.setdefault(name, length) != length:
                problem = (
                    f"{name} has {length:,} bases here, and {lengths[name]:,} in another file."
                )
                raise file_error(path, None, f"{problem} Give the files of one assembly.")
    genes = pl.DataFrame(rows, infer_schema_length=None).unique(_PLACE, keep="first").sort(_PLACE)
    last = dict(genes.group_by("sequence").agg(pl.col("end_pos").max()).rows())
    rings |= {name for name, end in last.items() if end > lengths.get(name, end)}
    sequences = [
        {"sequence": name, "length": lengths.get(name), "circular": circular or name in rings}
        for name in sorted(last.keys() | lengths.keys())
    ]
    draft.write("genes", genes.with_columns(gene=_numbered(genes["gene"])))
    draft.write("annotation_sequences", sequences)
    types = (f"{n:,} {kind}" for kind, n in genes["type"].value_counts().sort("type").rows())
    names = (f"{s['sequence']}{' (circular)' if s['circular'] else ''}" for s in sequences)
    note(f"Read {count(genes.height, 'gene')} ({some(types)}) on {some(names, most=4)}.")


def _read(path: Path) -> Annotation:
    text = None
    if not is_workbook(path):
        text = read_text(path, "annotation")
        doubt_last_line(path, text)
        if genbank.is_genbank(text):
            return genbank.read_genbank(path, text)
        if gff.is_gff(text):
            return gff.read_gff(path, text)
    grid = Grid(path, "annotation", text=text)
    header = ptt.ptt_header(grid)
    return ptt.read_ptt(grid, header) if header else read_gene_table(grid)


def _numbered(names: pl.Series) -> pl.Series:
    """Repeats of a name as name.2, name.3 and so on, passing over names that are taken."""
    taken, latest, numbered = set(names), {}, []
    for name in names:
        new = name
        while name in latest and new in taken:
            latest[name] += 1
            new = f"{name}.{latest[name]}"
        latest.setdefault(name, 1)
        taken.add(new)
        numbered.append(new)
    return pl.Series(numbered)
