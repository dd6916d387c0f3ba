"""A peak table's rows as sample peaks: the ladder is set aside, and markers are named."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ..intake import Batch
from ..messages import count, file_error, note, some
from .grid import Grid
from .peak_layouts import DYES, QUANTITIES, peak_rows

DEFAULT_MARKER = "profile"

_LADDER_STARS = 3  # a stray star does not make a dye the ladder's
_LADDER_SIZES = 5  # whole-number sizes that mark a ladder with no stars
_FAILED_SIZING = 5  # unsized peaks, with none sized, that are more than a blank's primers
_SIZED = pl.col("size").fill_null(0) > 0
_WHOLE = pl.col("size") == pl.col("size").floor()
_SIGNAL = pl.coalesce("height", "area").is_not_null()


def read_peaks(
    grid: Grid,
    marker: str | None = None,
    dyes: Sequence[str] | None = None,
    sample_columns: Sequence[str] | None = None,
) -> Batch | None:
    """The sized sample peaks of a peak table, or None if the file is not one."""
    rows = peak_rows(grid, sample_columns)
    if rows is None:
        return None
    counts = {"sized": _SIZED, "whole": _SIZED & _WHOLE, "unsized": ~_SIZED & _SIGNAL}
    stretches = _mark_ladder(_stretches(rows, ["sample", "marker", "dye", "starred"], **counts))
    is_ladder = np.repeat(stretches["ladder"].to_numpy(), stretches["rows"])
    peaks = rows.filter(_SIZED & ~pl.Series(is_ladder))
    _refuse_impossible(grid, peaks)
    samples = stretches.filter(~pl.col("ladder")).group_by("sample").agg(pl.sum("sized", "unsized"))
    if is_ladder.any() or samples["unsized"].sum():
        note(
            f"{grid.path}: {count(peaks.height, 'peak')}; set aside "
            f"{count(int(is_ladder.sum()), 'ladder row')} and "
            f"{count(int(samples['unsized'].sum()), 'unsized row')}."
        )
    failed = samples.filter(pl.col("unsized") >= _FAILED_SIZING, sized=0)["sample"]
    if len(failed):
        note(f"{grid.path}: no peak was sized in {some(failed.sort())}.")
    sized = ~pl.col("sample").is_in(failed.implode())
    was_run = _dyes_run(grid, stretches).with_columns(sized=sized)
    return name_markers(grid.path, was_run, peaks, marker, dyes)


def name_markers(
    path: Path,
    was_run: pl.DataFrame,
    peaks: pl.DataFrame,
    marker: str | None,
    dyes: Sequence[str] | None,
) -> Batch:
    """Keep `dyes`, and name each marker: `marker`, else as the file does, else after its dye.

    `was_run` has a row for each sample, marker and dye that was read, and whether it was `sized`.
    """
    if dyes:
        wanted = pl.col("dye").is_in([DYES.get(dye.upper(), dye.upper()) for dye in dyes])
        if was_run.filter(wanted).is_empty():
            held = some(was_run["dye"].drop_nulls().unique(maintain_order=True))
            raise file_error(path, None, f"its sample dyes are {held}. Correct --dyes.")
        was_run, peaks = was_run.filter(wanted), peaks.filter(wanted)
    given = pl.lit(marker, pl.String)
    if marker and was_run["marker"].n_unique() > 1:
        given += ":" + pl.col("marker").cast(pl.String)
    sources = (given, pl.col("marker"), pl.col("dye"), pl.lit(DEFAULT_MARKER))
    named = pl.coalesce(source.cast(pl.Categorical) for source in sources)
    was_run = was_run.with_columns(marker=named).cast({pl.Categorical: pl.String})
    peaks = peaks.select("sample", "dye", *QUANTITIES, marker=named)
    peaks = peaks.with_columns(peak=_peak_numbers(peaks))
    samples = was_run.select("sample", "marker").unique(maintain_order=True)
    return Batch(samples, {"peaks": peaks, "sample_dyes": was_run})


def _stretches(rows: pl.DataFrame, keys: list[str], **counts: pl.Expr) -> pl.DataFrame:
    """Neighbouring rows with equal `keys` as one: how many `rows`, and how many meet each rule.

    Files list a sample's peaks together, so these are far fewer than the rows.
    """
    found = rows.select(pl.struct(keys).rle()).to_series().struct.unnest()
    starts = np.cumsum(lengths := found["len"].to_numpy().astype(np.int32)) - lengths
    sums = {
        name: np.add.reduceat(rows.select(rule).to_series().to_numpy(), starts, dtype=np.int32)
        for name, rule in counts.items()
    }
    return found.select("value").unnest("value").with_columns(rows=lengths, **sums)


def _peak_numbers(peaks: pl.DataFrame) -> np.ndarray:
    """Each peak's place among those of its sample and marker, from 1."""
    stretches, ends = _stretches(peaks, ["sample", "marker"]), pl.col("rows").cum_sum()
    skipped = stretches.select(ends - ends.over("sample", "marker")).to_series().to_numpy()
    return np.arange(1, peaks.height + 1, dtype=np.int32) - skipped.repeat(stretches["rows"])


def _mark_ladder(stretches: pl.DataFrame) -> pl.DataFrame:
    """Add `ladder`: starred rows, and all rows of a sample's ladder dye.

    That is a dye with stars, or a red or orange one that sits on whole sizes while others do not.
    A sample whose ladder failed shows neither, and takes the dye of the rest of the file.
    """
    stars = pl.col("rows").filter("starred").sum()
    dyes = stretches.group_by("sample", "dye").agg(pl.sum("whole", "sized"), stars=stars)
    is_standard = pl.col("dye").is_in(["R", "O"]) & (2 * pl.col("whole") > pl.col("sized"))
    others = dyes.filter(~is_standard.fill_null(False))
    is_standard &= 2 * int(others["whole"].sum()) < int(others["sized"].sum())
    shown = (pl.col("stars") >= _LADDER_STARS) | (is_standard & (pl.col("whole") >= _LADDER_SIZES))
    dyes = dyes.drop_nulls("dye").with_columns(shown=shown)
    usual = pl.col("shown").any().over("dye") & ~pl.col("shown").any().over("sample")
    ladders = dyes.filter(pl.col("shown") | usual).select("sample", "dye", ladder=True)
    marked = stretches.join(ladders, ["sample", "dye"], "left", maintain_order="left")
    return marked.with_columns(ladder=pl.col("ladder").fill_null(False) | pl.col("starred"))


def _dyes_run(grid: Grid, stretches: pl.DataFrame) -> pl.DataFrame:
    seen = stretches.select("sample", "marker", "dye", "ladder").unique(maintain_order=True)
    was_run = seen.filter(~pl.col("ladder")).drop("ladder")
    if seen["marker"].has_nulls():  # every dye was read in every capillary
        dyes = was_run.select("marker", "dye").unique(maintain_order=True)
        was_run = seen.select("sample").unique(maintain_order=True).join(dyes, how="cross")
    if was_run.is_empty():
        raise grid.error(None, "it holds only ladder peaks. Export the samples' dyes too.")
    return was_run


def _refuse_impossible(grid: Grid, peaks: pl.DataFrame) -> None:
    signal = pl.col("height" if peaks["height"].count() else "area")
    for problem, rule in (
        ("a sized peak has no height or area", signal.is_null()),
        ("a height or area is negative", (pl.col("height") < 0) | (pl.col("area") < 0)),
    ):
        for line in peaks.filter(rule)["line"][:1]:
            raise grid.error(line, f"{problem}. Correct it, or delete the peak.")
