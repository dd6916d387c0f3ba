"""The layouts of peak tables: long, wide, transposed and bare, each read as one row a peak."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from ..messages import UserError, some
from .file_names import sample_name
from .grid import Grid, Row, key
from .numbers import MISSING
from .table import Table

QUANTITIES = ("size", "height", "area")
_COLOURS = {
    "B": ("BLUE", "FAM", "6-FAM", "6FAM"),
    "G": ("GREEN", "VIC", "HEX", "JOE"),
    "Y": ("YELLOW", "NED"),
    "R": ("RED", "ROX", "PET"),
    "O": ("ORANGE", "LIZ"),
    "P": ("PURPLE",),
}
DYES = {name: letter for letter, names in _COLOURS.items() for name in names}

_SAMPLE = (
    "sample file name",
    "sample file",
    "file name",
    "sample name",
    "sample",
    "sample id",
    "file",
)
_DYE = ("dye/sample peak", "dye name", "dye", "dye color", "dye colour", "channel")
_MARKER = ("marker", "enzyme", "region")
_SIZE = ("size", "est size", "size (bp)", "est frag size (nt)", "fragment size", "length", "bp")
_HEIGHT = ("height", "peak height", "height (rfu)", "pk height (rfu)", "rfu")
_AREA = ("area", "peak area", "area in point", "area (data point)", "pk area (rfuxmm)")
_AREA_IN_BASES = ("area in bp", "area (base pairs)")
_NUMBERED = re.compile(r"(?:peak)?(size|height|area)(\d+)")
_UNNAMED = pl.lit(None, pl.Categorical)
_MOST_RESTARTS = 3
_HASHED = 1 << 18  # rows at a time, to bound memory
_SAME_PEAK = 0.3  # bases: closer than any instrument resolves


def peak_rows(grid: Grid, sample_columns: Sequence[str] | None) -> pl.DataFrame | None:
    """Every row of a peak table, or None if the file is not one.

    The columns are path, line, sample, marker, dye, starred and the QUANTITIES, which may be NULL.
    """
    rows, path = _layout_rows(grid, sample_columns), pl.lit(str(grid.path), pl.Categorical)
    columns = ("line", "sample", "marker", "dye", "starred", *QUANTITIES)
    return None if rows is None else rows.select(*columns, path=path)


def _layout_rows(grid: Grid, sample_columns: Sequence[str] | None) -> pl.DataFrame | None:
    if header := grid.header_with(_SIZE, (*_HEIGHT, *_AREA, *_AREA_IN_BASES)):
        has_bins = sum(bool(re.fullmatch(r"x?\d+[a-z]{0,2}", name)) for name in header.keys) >= 3
        return None if has_bins else _long(grid, header, sample_columns)
    if header := grid.header_with(["size 1"], ["height 1", "area 1", "peak area 1"]):
        return _wide(grid, header, sample_columns)
    if any(row.keys[0] == "size1" for row in grid.head):
        return _transposed(grid)
    first = _first_bare_row(grid)
    return first and _bare(grid, first)


def _long(grid: Grid, header: Row, sample_columns: Sequence[str] | None) -> pl.DataFrame:
    spellings = {"size": _SIZE, "height": _HEIGHT, "area": _AREA, "bases": _AREA_IN_BASES}
    numeric = {
        name: at for name, titles in spellings.items() if (at := header.find(*titles)) is not None
    }
    if header.keys.count(header.keys[numeric["size"]]) > 1:
        problem = "it has several size columns. Stack them, with a column that names the sample."
        raise grid.error(header.line, problem)
    names = _sample_columns(grid, header, sample_columns)
    labels = [header.find(*titles) for titles in (_DYE, _MARKER, ["std"])]
    columns = [*numeric.values(), *names, *(column for column in labels if column is not None)]
    tables = Table.pieces(grid, header, columns=columns, numeric=[*numeric.values()])
    rows = pl.concat(_long_rows(table, numeric, names) for table in tables)
    if "bases" in numeric and not rows["area"].sum():
        rows = rows.with_columns(area="bases")
    rows = _with_whole_markers(rows)
    if rows["number"].has_nulls():
        _refuse_merged_runs(grid, header, rows, columns)
    else:
        _refuse_repeats(grid, rows, ["sample", "marker", "dye", "number"])
    return rows


def _long_rows(table: Table, numeric: dict[str, int], names: list[int]) -> pl.DataFrame:
    """The labels and quantities of a table. A ladder's star may be on the dye, the size or Std."""
    starred = pl.col("starred")
    if not table.is_plain(numeric["size"]):
        sizes = table.text(numeric["size"])
        starred |= sizes.str.contains("*", literal=True).fill_null(False)
        table.rewrite(numeric["size"], sizes.str.strip_chars("* "))
    if (standard := table.header.find("std")) is not None:
        starred |= table.text(standard).eq_missing("*")
    values = dict(zip(numeric, table.numbers([*numeric.values()], missing=MISSING).T, strict=True))
    return _with_quantities(_labels(table, names).with_columns(starred=starred), values)


def _with_quantities(labels: pl.DataFrame, values: dict[str, np.ndarray]) -> pl.DataFrame:
    """Add these columns with NULL for NaN, and NULL for the other QUANTITIES."""
    absent = dict.fromkeys(QUANTITIES, pl.lit(None, pl.Float64))
    given = {name: pl.Series(cells, nan_to_null=True) for name, cells in values.items()}
    return labels.with_columns(**absent | given)


def _wide(grid: Grid, header: Row, sample_columns: Sequence[str] | None) -> pl.DataFrame:
    table = Table(grid, header)
    numbered = {at: found for at, k in enumerate(header.keys) if (found := _NUMBERED.fullmatch(k))}
    values = table.numbers([*numbered], missing=MISSING)
    labels = _with_whole_markers(_labels(table, _sample_columns(grid, header, sample_columns)))
    return _unfold(grid, labels, values, [*numbered.values()])


def _transposed(grid: Grid) -> pl.DataFrame:
    header = next((row for row in grid.head if row.keys[0] in map(key, _SAMPLE)), None)
    if header is None:
        raise grid.error(None, "no row names the samples. Export the Sample Name row too.")
    table = Table(grid, header)
    columns, names = table.columns[1:], [key(name or "") for name in table.text(0)]
    if not all(table.names[column] for column in columns):
        raise grid.error(header.line, "a sample has no name. Fill it in.")
    dye_row = next((names.index(name) for name in map(key, _DYE) if name in names), None)
    dyes = [None if dye_row is None else table.text(column)[dye_row] for column in columns]
    labels = _dyes(dyes).with_columns(
        sample=pl.Series([table.names[column] for column in columns], dtype=pl.Categorical),
        marker=_UNNAMED,
        line=header.line,
    )
    numbered = [_NUMBERED.fullmatch(name) for name in names]
    table.keep(np.array([bool(found) for found in numbered]))
    values = table.numbers(columns, missing=MISSING).T
    return _unfold(grid, labels, values, [found for found in numbered if found])


def _unfold(
    grid: Grid, labels: pl.DataFrame, values: np.ndarray, numbered: list[re.Match[str]]
) -> pl.DataFrame:
    """One row a peak, from one row a sample with columns such as Size 1 and Height 1."""
    _refuse_repeats(grid, labels, ["sample", "marker", "dye"])
    numbers = {number: at for at, number in enumerate(dict.fromkeys(f[2] for f in numbered))}
    peaks = {name: np.full((labels.height, len(numbers)), np.nan) for name in QUANTITIES}
    for column, found in enumerate(numbered):
        peaks[found[1]][:, numbers[found[2]]] = values[:, column]
    rows = labels[np.repeat(np.arange(labels.height), len(numbers))]
    return _with_quantities(rows, {name: cells.ravel() for name, cells in peaks.items()})


def _first_bare_row(grid: Grid) -> Row | None:
    """The first row of two or three numbers, if no header stands above it."""
    for row in grid.head:
        cells = [cell for cell in row.cells if cell]
        if len(cells) in (2, 3) and all(re.fullmatch(r"[\d.,eE+-]+", cell) for cell in cells):
            return row
        if len(cells) > 1 and row is grid.head[-1]:
            break
        if len(cells) > 1 and len(cells) == len(grid.head[-1].filled) and cells[0][-1] != ":":
            break
    return None


def _bare(grid: Grid, first: Row) -> pl.DataFrame:
    names = dict(zip(sorted(first.filled), QUANTITIES, strict=False))
    header = Row(first.line, first.line - 1, [names.get(at, "") for at in range(max(names) + 1)])
    table = Table(grid, header)
    values = table.numbers([*names])
    if table.height > 2 and table.counts_rows(min(names)):
        names, values = dict(zip(list(names)[1:], QUANTITIES, strict=False)), values[:, 1:]
    rises = np.diff(values, axis=0).min(axis=0, initial=0) >= 0
    if table.height > 4 and rises[1:].any() and not rises[0]:
        problem = "its first column does not look like sizes. Add a header, such as `size,height`."
        raise grid.error(first.line, problem)
    return _with_quantities(_labels(table, []), dict(zip(names.values(), values.T, strict=True)))


def _sample_columns(grid: Grid, header: Row, listed: Sequence[str] | None) -> list[int]:
    found = [header.find(name) for name in listed] if listed else [header.find(*_SAMPLE)]
    if listed and None in found:
        problem = f"its columns are {some(filter(None, header.cells))}. Correct --sample-columns."
        raise grid.error(header.line, problem)
    return [column for column in found if column is not None]


def _labels(table: Table, names: list[int]) -> pl.DataFrame:
    """Each row's line, sample, marker, dye, peak number and ladder star."""
    dye, marker = table.header.find(*_DYE), table.header.find(*_MARKER)
    parts = [_categorical(*table.factor(column, required=True)) for column in names]
    parts = parts or [pl.lit(sample_name(table.grid.path))]
    samples = pl.concat_str(parts, separator="_") if len(parts) > 1 else parts[0]
    no_dye = [None], np.zeros(table.height, np.uint32)
    dyes, index = no_dye if dye is None else table.factor(dye, required=True)
    return _dyes(dyes)[index].with_columns(
        sample=samples.cast(pl.Categorical),
        marker=_UNNAMED if marker is None else _categorical(*table.factor(marker)),
        line=table.lines,
    )


def _categorical(spellings: pl.Series, index: pl.Series) -> pl.Series:
    return spellings.cast(pl.Categorical).gather(index)


def _with_whole_markers(rows: pl.DataFrame) -> pl.DataFrame:
    """GeneMapper fills its Marker column only for peaks inside a panel: that names no block."""
    return rows.with_columns(marker=_UNNAMED) if rows["marker"].has_nulls() else rows


def _dyes(cells: Iterable[str | None]) -> pl.DataFrame:
    schema = {"dye": pl.Categorical, "number": pl.Int32, "starred": pl.Boolean}
    return pl.DataFrame([*map(_dye, cells)], schema, orient="row")


@lru_cache(1 << 12)
def _dye(cell: str | None) -> tuple[str | None, int | None, bool]:
    """A cell such as "B,12 *" as a dye, a peak number and a star."""
    name = re.split("[,*]", cell or "")[0].strip().upper()
    number = re.search(r",\s*([0-9]{1,9})", cell or "")
    return DYES.get(name, name) or None, number and int(number[1]), "*" in (cell or "")


def _refuse_repeats(grid: Grid, rows: pl.DataFrame, keys: list[str]) -> None:
    """Sorted hashes rule out a repeat far faster than the grouping that finds its lines."""
    hashes = np.concatenate([part.hash_rows() for part in rows.select(keys).iter_slices(_HASHED)])
    hashes.sort()
    if (hashes[1:] != hashes[:-1]).all():
        return
    lines = (
        rows.group_by(keys, maintain_order=True).agg("line").filter(pl.col("line").list.len() > 1)
    )
    for row in lines.head(1).iter_rows(named=True):
        raise _there_twice(grid, row["sample"], *row["line"][:2])


def _refuse_merged_runs(grid: Grid, header: Row, rows: pl.DataFrame, read: list[int]) -> None:
    """Sizes rise within a run. Where they start over, two runs may bear one sample's name."""
    profile = ["sample", "marker", "dye"]
    restart = (pl.col("size").diff() <= 0).over(profile).fill_null(False)
    rows = rows.with_columns(restart=restart)
    if not rows["restart"].any():
        return
    unread = [c for c in sorted(header.filled) if c not in read]
    if unread and (table := Table(grid, header)).height == rows.height:
        for column in unread:
            cells = rows.with_columns(cell=table.text(column))
            changes = cells.filter((pl.col("cell") != pl.col("cell").shift()).over(profile))
            if 0 < changes.height <= rows.height / 2 and changes["restart"].all():
                raise grid.error(
                    changes["line"][0],
                    f"the sizes start over where {header.cells[column]!r} changes, so this is "
                    "another run. List the columns that name a run in --sample-columns.",
                )
    twins = (pl.col("size").sort().diff() < _SAME_PEAK).sum()
    doubled = rows.group_by(profile, maintain_order=True).agg(
        first=pl.first("line"),
        again=pl.col("line").filter("restart").first(),
        is_doubled=pl.col("restart").sum().is_between(1, _MOST_RESTARTS)
        & (twins >= 2)
        & (3 * twins >= pl.len()),
    )
    for row in doubled.filter("is_doubled").head(1).iter_rows(named=True):
        raise _there_twice(grid, row["sample"], row["first"], row["again"])


def _there_twice(grid: Grid, sample: str, first: int, again: int) -> UserError:
    return grid.error(
        None,
        f"the sample {sample!r} is there twice (lines {first} and {again}). Rename or delete one "
        "of the two runs, or list the columns that tell them apart in --sample-columns.",
    )
