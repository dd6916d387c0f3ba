"""The plain page of an ingest: what it read, in summary and by its first rows."""

from ...schema.definitions import tables
from ...warehouse.datasets import SHEET_KIND
from ...warehouse.messages import count, some
from .page import Page, sql

FIRST_ROWS = 8

# A table: what its rows are called, and the caption of queries/ingested_<table>.sql if it has one.
HOLDINGS = {
    "trace_quality": ("trace", "How each trace was sized"),
    "peaks": ("peak", "Peaks of each sample"),
    "measurements": ("cell", "Values of each sample"),
    "spots": ("spot", "Spots of each array"),
    "track_values": ("track value", "Tracks"),
    "genes": ("gene", "Genes of each sequence"),
    "sheet_cells": ("cell", "Attributes in the sheet"),
    "name_patterns": ("attribute pattern", "Attributes taken from sample names"),
    "controls": ("control value", "Controls of each probe"),
    "probe_sequences": ("probe sequence", None),
    "known_sequences": ("sequence", None),
}


def ingest(page: Page) -> None:
    page.title = f"Ingest of {page.run.kind.removeprefix('ingest-')}"
    written = dict(page.frame(sql("tables_written")).rows())
    held = {table: HOLDINGS[table] for table in HOLDINGS if written.get(table)}
    page.section("What it read")
    for table, (_, caption) in held.items():
        if caption:
            page.table(caption, sql(f"ingested_{table}"))
    amounts = ", ".join(count(written[table], noun) for table, (noun, _) in held.items())
    page.answer = f"Read {amounts or 'no values'}{_source(page)}.{_remarks(page)}"

    page.section("Tables", "The first rows of each table that it wrote.")
    for table, rows in written.items():
        columns = "run, dataset" if "dataset" in tables()[table].names else "run"
        page.table(
            f"{table} ({count(rows, 'row')}). {tables()[table].grain}",
            f"SELECT * EXCLUDE ({columns}) FROM {table} WHERE run = $run LIMIT {FIRST_ROWS}",
        )


def _source(page: Page) -> str:
    samples = page.frame("SELECT sample, marker FROM samples WHERE run = $run")
    files = page.frame("SELECT path FROM run_files WHERE run = $run").height
    text = f" from {count(files, 'file')}" if files else ""
    if samples.height:
        markers = some(samples["marker"].unique().sort())
        text += f": {count(samples['sample'].n_unique(), 'sample')} (markers: {markers})"
    return text


def _remarks(page: Page) -> str:
    """The attributes that it sets, or the traces that it could not size."""
    if page.run.kind == SHEET_KIND:
        query = "SELECT attribute FROM sheet_cells WHERE run = $run UNION"
        query += " SELECT attribute FROM name_patterns WHERE run = $run ORDER BY 1"
        return f" It sets {some(page.frame(query)['attribute'])}."
    query = "SELECT sample FROM trace_quality WHERE run = $run AND problem IS NOT NULL ORDER BY 1"
    names = page.frame(query)["sample"]
    return f" Could not size {count(len(names), 'trace')}: {some(names)}." if len(names) else ""
