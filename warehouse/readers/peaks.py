"""Peak tables: GeneMapper and Peak Scanner (long, wide, transposed), Beckman, bare size/height."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from ..ingest import Batch
from ..messages import count, file_error, note, some
from .grid import Grid, Row, key
from .numbers import MISSING
from .spreadsheet import split_sheet
from .table import Table

DEFAULT_MARKER = "profile"
DYES = {"BLUE": "B", "GREEN": "G", "YELLOW": "Y", "RED": "R", "ORANGE": "O", "PURPLE": "P"}

_SAMPLE = ("sample file name", "sample file", "file name", "sample name", "sample", "sample id")
_DYE = ("dye/sample peak", "dye name", "dye", "dye color", "dye colour")
_SIZE = ("size", "est size", "size (bp)", "est frag size (nt)", "fragment size", "length", "bp")
_HEIGHT = ("height", "peak height", "height (rfu)", "pk height (rfu)", "rfu")
_AREA = ("area", "peak area", "area in point", "area (data point)", "pk area (rfuxmm)")
_AREA_IN_BASES = ("area in bp", "area (base pairs)")
_NUMBERED = re.compile(r"(?:peak)?(size|height|area)(\d+)")
_QUANTITIES = ("size", "height", "area")
_LADDER_STARS = 3  # a stray star does not make a dye the ladder's


def read_peaks(grid: Grid, marker: str | None, dyes: list[str] | None) -> Batch | None:
    """The sized sample peaks of a peak table, or None if the file is not one."""
    if header := grid.header_with(_SIZE, (*_HEIGHT, *_AREA, *_AREA_IN_BASES)):
        rows = _long(grid, header)
    elif header := grid.header_with(["size 1"], ["height 1", "area 1", "peak area 1"]):
        rows = _wide(grid, header)
    elif any(row.keys[0] == "size1" for row in grid.head):
        rows = _transposed(grid)
    elif (first := _first_bare_row(grid)) is not None:
        rows = _bare(grid, first)
    else:
        return None
    return name_markers(grid.path, *_set_aside(grid, rows), marker, dyes)


def name_markers(
    path: Path,
    was_run: pl.DataFrame,
    peaks: pl.DataFrame,
    marker: str | None,
    dyes: list[str] | None,
) -> Batch:
    """Keep `dyes`, and name each marker: `marker`, else as the file does, else after its dye."""
    if dyes:
        wanted = pl.col("dye").is_in([DYES.get(dye.upper(), dye.upper()) for dye in dyes])
        if was_run.filter(wanted).is_empty():
            held = some(was_run["dye"].drop_nulls().unique(maintain_order=True))
            raise file_error(path, None, f"its sample dyes are {held}. Correct --dyes.")
        was_run, peaks = was_run.filter(wanted), peaks.filter(wanted)
    sources = (pl.lit(marker), pl.col("marker"), pl.col("dye"), pl.lit(DEFAULT_MARKER))
    named = pl.coalesce(source.cast(pl.Categorical) for source in sources)
    samples = was_run.select("sample", marker=named).cast(pl.String).unique(maintain_order=True)
    peaks = peaks.select("sample", "dye", *_QUANTITIES, marker=named)
    peaks = peaks.with_columns(peak=pl.int_range(1, pl.len() + 1).over("sample", "marker"))
    return Batch(samples, {"peaks": peaks})


def sample_name(path: Path) -> str:
    """The name of a file that holds one sample, less its endings; or of its sheet."""
    file, sheet = split_sheet(path)
    return sheet or Path(re.sub(r"(?i)\.(gz|bz2|xz|zst)$", "", file.name)).stem


def _long(grid: Grid, header: Row) -> pl.DataFrame:
    spellings = {"size": _SIZE, "height": _HEIGHT, "area": _AREA, "bases": _AREA_IN_BASES}
    numeric = {
        name: at for name, names in spellings.items() if (at := header.find(*names)) is not None
    }
    labels = [header.find(*names) for names in (_SAMPLE, _DYE, ["marker"], ["std"])]
    columns = [*numeric.values(), *(column for column in labels if column is not None)]
    tables = Table.pieces(grid, header, columns=columns)
    rows = pl.concat(_long_rows(table, numeric) for table in tables)
    if "bases" in numeric and not rows["area"].fill_nan(0).sum():
        rows = rows.with_columns(area="bases")
    return rows.drop("bases")


def _long_rows(table: Table, numeric: dict[str, int]) -> pl.DataFrame:
    sizes = table.text(numeric["size"])
    starred = sizes.str.contains("*", literal=True).fill_null(False)
    if starred.any():
        table.rewrite(numeric["size"], sizes.str.strip_chars("* "))
    if (standard := table.header.find("std")) is not None:
        starred |= table.text(standard).eq_missing("*")
    values = dict(zip(numeric, table.numbers([*numeric.values()], missing=MISSING).T, strict=True))
    rows = _labels(table).with_columns(starred=pl.col("starred") | starred)
    return rows.with_columns(**{name: values.get(name, np.nan) for name in (*_QUANTITIES, "bases")})


def _wide(grid: Grid, header: Row) -> pl.DataFrame:
    table = Table(grid, header)
    numbered = {at: found for at, k in enumerate(header.keys) if (found := _NUMBERED.fullmatch(k))}
    values = table.numbers([*numbered], missing=MISSING)
    return _unfold(grid, _labels(table), values, [*numbered.values()])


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
    labels = _dyes(pl.Series(dyes, dtype=pl.String)).with_columns(
        sample=pl.Series([table.names[column] for column in columns], dtype=pl.Categorical),
        marker=pl.lit(None, pl.Categorical),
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
    peaks = {name: np.full((labels.height, len(numbers)), np.nan) for name in _QUANTITIES}
    for column, found in enumerate(numbered):
        peaks[found[1]][:, numbers[found[2]]] = values[:, column]
    rows = labels[np.repeat(np.arange(labels.height), len(numbers))].drop("number")
    return rows.with_columns(**{name: cells.ravel() for name, cells in peaks.items()})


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
    names = dict(zip(sorted(first.filled), _QUANTITIES, strict=False))
    header = Row(first.line, first.line - 1, [names.get(at, "") for at in range(max(names) + 1)])
    table = Table(grid, header)
    values = table.numbers([*names])
    rises = np.diff(values, axis=0).min(axis=0, initial=0) >= 0
    if table.height > 4 and rises[1:].any() and not rises[0]:
        problem = "its first column does not look like sizes. Add a header, such as `size,height`."
        raise grid.error(first.line, problem)
    quantities = dict.fromkeys(_QUANTITIES, np.nan) | dict(
        zip(names.values(), values.T, strict=True)
    )
    return _labels(table).with_columns(**quantities)


def _labels(table: Table) -> pl.DataFrame:
    """Each row's line, sample, marker, dye, peak number and ladder star."""
    sample, dye, marker = (table.header.find(*names) for names in (_SAMPLE, _DYE, ["marker"]))
    blank = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    markers = blank if marker is None else table.text(marker)
    samples = (
        blank.fill_null(sample_name(table.grid.path))
        if sample is None
        else table.text(sample, required=True)
    )
    return _dyes(blank if dye is None else table.text(dye, required=True)).with_columns(
        sample=samples.cast(pl.Categorical),
        marker=markers.cast(pl.Categorical),
        line=table.lines,
    )


def _dyes(cells: pl.Series) -> pl.DataFrame:
    """Cells such as "B,12 *" as a dye, a peak number and a star. Each spelling is parsed once."""
    cell = pl.col("cell")
    spellings = pl.DataFrame({"cell": cells.unique()}).with_columns(
        dye=cell.str.extract(r"^([^,*]+)").str.strip_chars().str.to_uppercase().replace(DYES),
        number=cell.str.extract(r",\s*(\d{1,9})").cast(pl.Int32),
        starred=cell.str.contains("*", literal=True).fill_null(False),
    )
    spellings = spellings.cast({"dye": pl.Categorical})
    joined = cells.to_frame("cell").join(spellings, "cell", "left", maintain_order="left")
    return joined.drop("cell").with_columns(pl.col("starred").fill_null(False))


def _refuse_repeats(grid: Grid, rows: pl.DataFrame, keys: list[str]) -> None:
    if np.diff(np.sort(rows.select(keys).hash_rows().to_numpy())).all():
        return
    lines = (
        rows.group_by(keys, maintain_order=True).agg("line").filter(pl.col("line").list.len() > 1)
    )
    for row in lines.head(1).iter_rows(named=True):
        raise grid.error(
            None,
            f"the sample {row['sample']!r} is there twice (lines {row['line'][0]} and "
            f"{row['line'][1]}). Rename one of the two runs, or delete it.",
        )


def _set_aside(grid: Grid, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The (sample, marker, dye) that were run, and the peaks less ladder and unsized rows."""
    rows = rows.with_columns(pl.col(_QUANTITIES).cast(pl.Float64).fill_nan(None))
    if rows["marker"].has_nulls():  # GeneMapper fills that column only for peaks inside a panel
        rows = rows.with_columns(marker=pl.lit(None, pl.Categorical))
    if "number" in rows.columns and not rows["number"].has_nulls():
        _refuse_repeats(grid, rows, ["sample", "marker", "dye", "number"])
    stars = rows.filter("starred").group_by("sample", "dye").len()
    ladder_dyes = stars.filter(pl.col("len") >= _LADDER_STARS)["dye"].drop_nulls().unique()
    in_ladder_dye = pl.col("dye").is_in(ladder_dyes.implode()).fill_null(False)
    ladder = pl.col("starred") | in_ladder_dye
    sized = pl.col("size").fill_null(0) > 0
    peaks = rows.filter(~ladder & sized)
    _refuse_impossible(grid, peaks)

    seen = rows.select("sample", "marker", "dye").unique(maintain_order=True)
    was_run = seen.filter(~in_ladder_dye)
    if seen["marker"].has_nulls():  # every dye was read in every capillary
        dyes = was_run.select("marker", "dye").unique(maintain_order=True)
        was_run = seen.select("sample").unique(maintain_order=True).join(dyes, how="cross")
    if was_run.is_empty():
        raise grid.error(None, "it holds only ladder peaks. Export the samples' dyes too.")

    unsized = ~ladder & ~sized & pl.coalesce("height", "area").is_not_null()
    ladder_rows, unsized_rows = rows.select(ladder.sum(), unsized=unsized.sum()).row(0)
    if ladder_rows or unsized_rows:
        note(
            f"{grid.path}: {count(peaks.height, 'peak')}; set aside "
            f"{count(ladder_rows, 'ladder row')} and {count(unsized_rows, 'unsized row')}."
        )
    return was_run, peaks


def _refuse_impossible(grid: Grid, peaks: pl.DataFrame) -> None:
    signal = pl.col("height" if peaks["height"].count() else "area")
    for problem, rule in (
        ("a sized peak has no height or area", signal.is_null()),
        ("a height or area is negative", (pl.col("height") < 0) | (pl.col("area") < 0)),
    ):
        for line in peaks.filter(rule)["line"][:1]:
            raise grid.error(line, f"{problem}. Correct it, or delete the peak.")
