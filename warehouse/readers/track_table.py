"""Probe tables: a position, a strand, and one column an array."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from ..messages import count, note, some
from . import numbers
from .grid import Grid, Row, key
from .table import Table
from .track import (
    END_COLUMNS,
    JUDGED_ROWS,
    LAST_POSITION,
    MOST_ZEROS,
    SEQUENCE_COLUMNS,
    START_COLUMNS,
    UNNAMED_SEQUENCE,
    Track,
    as_sequences,
    column_of,
    positions,
    strands,
)

_START = (*START_COLUMNS, "position", "pos", "coordinate", "probe position", "probe start")
_END = (*END_COLUMNS, "probe end")
_LENGTH = ("length", "width", "probe length")
_COPIES = ("copies", "copy number", "hits")
_FLAG = ("flag", "flags", "flagged")
_DESCRIPTIVE = (
    *("", "id", "probe", "probe id", "probe name", "name", "index", "row", "col", "column"),
    *("x", "y", "gc", "gc content", "tm", "probe sequence", "gene", "locus tag", "seq id"),
)
_NO_ARRAYS = {
    *map(key, (*SEQUENCE_COLUMNS, *_START, *_END, *_LENGTH, *_COPIES, *_FLAG, *_DESCRIPTIVE)),
    "strand",
}
_SIGNAL = ("value", "signal", "intensity", "score", "coverage", "depth", "count", "counts", "pm")
_GOOD_FLAGS = ("0", "0.0", "false", "no", "ok", "good", *numbers.MISSING)


def read_track_table(grid: Grid, arrays: Sequence[str] | None) -> list[Track]:
    """One track for each of the columns `arrays`, or else for each that holds measurements."""
    named = grid.header_with(_START)
    header = named or _bedgraph_header(grid)
    places, values, columns = _cells(grid, header, arrays)
    probes = _probes(grid, header, places)
    if flagged := int(places["flagged"].sum()) if "flagged" in places else 0:
        values = values.select(pl.when(~places["flagged"]).then(pl.all()).name.keep())
        note(f"{grid.path}: {count(flagged, 'flagged probe')} will be missing.")
    is_nameless = len(columns) == 1 and header.find(*_SIGNAL) == columns[0]
    names = [None] if is_nameless else [header.cells[column] for column in columns]
    series = (probes.with_columns(value=each) for each in values)
    return [
        Track(rows, name, kind=_kind(rows) if named else None)
        for rows, name in zip(series, names, strict=True)
    ]


def _cells(
    grid: Grid, header: Row, arrays: Sequence[str] | None
) -> tuple[pl.DataFrame, pl.DataFrame, list[int]]:
    """Each line's place and its values, and the columns that the values are from."""
    others = [column for column, name in enumerate(header.keys) if name not in _NO_ARRAYS]
    top = [row.cells for row in grid.head if row.line > header.last_line]
    numeric = [c for c in others if _holds_numbers(pl.Series([r[c] for r in top if c < len(r)]))]
    if arrays or numeric == others:
        tables = Table.pieces(grid, header, numeric=numeric)
    else:  # a column has to be judged by all of its cells
        tables = [Table(grid, header, numeric=numeric)]
    places, values, columns = [], [], []
    for table in tables:
        places.append(_places(table))
        columns = (
            _named_columns(table, arrays) if arrays else _array_columns(table, others, numeric)
        )
        cells = table.numbers(columns, missing=numbers.MISSING)
        values.append(pl.DataFrame(cells, orient="row").cast(pl.Float32))
    return pl.concat(places), pl.concat(values), columns


def _bedgraph_header(grid: Grid) -> Row:
    """Names for the columns of a bedGraph that R or a spreadsheet saved in its own way."""
    row = next((row for row in grid.head if len(row.filled) > 2), grid.head[0])
    if row.filled == {0, 1, 2, 3} and row.cells[1].isdecimal() and row.cells[2].isdecimal():
        return Row(row.line, row.line - 1, ["chrom", "chromStart", "chromEnd", "value"])
    problem = "it is no bigWig, bedGraph, wiggle or NimbleGen .pair file."
    raise grid.error(row.line, f"{problem} A probe table needs a column named position or start.")


def _places(table: Table) -> pl.DataFrame:
    """What each line says of its probe, as stated."""
    header = table.header
    places = {
        "line": table.lines,
        "start": positions(table, column_of(header, *_START), least=0),
        "sequence": _names(table).cast(pl.Categorical),
    }
    extent = {"length": _LENGTH} if header.find(*_END) is None else {"end": _END}
    for name, spellings in (extent | {"copies": _COPIES}).items():
        if (column := header.find(*spellings)) is not None:
            places[name] = positions(table, column)
    if (column := header.find("strand")) is not None:
        places["strand"] = strands(table, column)
    if (column := header.find(*_FLAG)) is not None:
        places["flagged"] = ~table.text(column).fill_null("").str.to_lowercase().is_in(_GOOD_FLAGS)
    return pl.DataFrame(places)


def _probes(grid: Grid, header: Row, places: pl.DataFrame) -> pl.DataFrame:
    """Places as 1-based closed spans."""
    start = end = places["start"].to_numpy()
    if "end" in places:
        end = places["end"].to_numpy()
        meets = 2 * np.count_nonzero(start[1:] == end[:-1]) > len(start)
        if meets or header.find("chromStart") == header.find(*_START):  # as BED counts
            start = start + 1
    for row in np.flatnonzero(start == 0)[:1]:
        problem = "positions count from 1. If yours count from 0, add 1 to each start."
        raise grid.error(places["line"][int(row)], problem)
    if "length" in places:
        end = np.minimum(start.astype(np.int64) + places["length"].to_numpy() - 1, LAST_POSITION)
    spans = {"start_pos": np.minimum(start, end), "end_pos": np.maximum(start, end)}
    stated = [places[name] for name in ("strand", "copies") if name in places]
    probes = pl.DataFrame(spans).cast(pl.Int32)
    return probes.with_columns(*stated, sequence=as_sequences(places["sequence"]))


def _names(table: Table) -> pl.Series:
    column = table.header.find(*SEQUENCE_COLUMNS)
    if column is not None:
        names = table.text(column, required=True)
        if not names.head(100).str.contains(r"(?i)^[ACGTN]{15,}$").all():  # the probe's own bases
            return names
    return pl.repeat(UNNAMED_SEQUENCE, table.height, eager=True)


def _array_columns(table: Table, others: list[int], numeric: list[int]) -> list[int]:
    """Those of the `others` that are `numeric` in the first rows, or hold numbers further down."""
    sure, used = set(numeric), set(table.columns)
    others = [column for column in others if column in used]
    columns = [c for c in others if c in sure or _holds_numbers(table.text(c))]
    if ignored := [table.names[column] for column in others if column not in columns]:
        note(f"{table.grid.path}: ignored columns that hold no numbers: {some(ignored)}.")
    if not columns:
        problem = "no column holds an array's values. Name those that do with --columns."
        raise table.grid.error(table.header.line, problem)
    for name, times in Counter(table.names[column] for column in columns).most_common(1):
        if times > 1:
            raise table.grid.error(
                table.header.line, f"two columns are named {name!r}. Rename one."
            )
    return columns


def _holds_numbers(cells: pl.Series) -> bool:
    """Whether most of a spread of stated cells start as numbers do, so that typos get named."""
    sample = cells.cast(pl.String).drop_nulls().gather_every(max(1, len(cells) // 1000))
    stated = sample.filter(~sample.str.to_lowercase().is_in(numbers.MISSING))
    return 2 * numbers.tidy(stated).str.contains(r"^\W*\d[\W\deE]*$").sum() > len(stated)


def _named_columns(table: Table, arrays: Sequence[str]) -> list[int]:
    if absent := [name for name in arrays if table.header.find(name) is None]:
        problem = f"--columns: there is no column {absent[0]!r}. It has: {some(table.names)}."
        raise table.grid.error(table.header.line, problem)
    names = table.names
    found = (names.index(n) if n in names else column_of(table.header, n) for n in arrays)
    return list(dict.fromkeys(found))


def _kind(rows: pl.DataFrame) -> str | None:
    """Rows are probes, unless they lie end to end and have the zeros or lengths of coverage."""
    start, end, value = pl.col("start_pos"), pl.col("end_pos"), pl.col("value").fill_nan(None)
    follows = (start - end.shift()) == 1
    abut = (follows.over("strand") if "strand" in rows.columns else follows).mean() > 0.5
    zeros = (value == 0).mean() > MOST_ZEROS
    per_base = (start == end).all() & (value % 1 == 0).all()
    uneven = (end - start + 1).max() / 2 > (end - start + 1).min()
    may_be_coverage = rows.head(JUDGED_ROWS).select(abut & (zeros | per_base | uneven)).item()
    return None if may_be_coverage else "probes"
