"""Peak tables' rows as sample peaks: the ladder is set aside, and markers are named.

Many small files are taken together, and each is judged alone, by its `path`.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ..intake import Batch
from ..messages import count, file_error, note, some
from .peak_layouts import DYES, QUANTITIES

DEFAULT_MARKER = "profile"

_LADDER_STARS = 3  # a stray star does not make a dye the ladder's
_LADDER_SIZES = 5  # whole-number sizes that mark a ladder with no stars
_FAILED_SIZING = 5  # unsized peaks, with none sized, that are more than a blank's primers
_SIZED = pl.col("size").fill_null(0) > 0
_COUNTS = {
    "sized": _SIZED,
    "whole": _SIZED & (pl.col("size") == pl.col("size").floor()),
    "unsized": ~_SIZED & pl.coalesce("height", "area").is_not_null(),
}


def sample_peaks(
    tables: list[pl.DataFrame], marker: str | None, dyes: Sequence[str] | None
) -> Iterator[Batch]:
    """The sized sample peaks of tables that `peak_layouts.peak_rows` read."""
    for rows in _joined(tables):
        keys = ["path", "sample", "marker", "dye", "starred"]
        stretches = _mark_ladder(_stretches(rows, keys, **_COUNTS))
        is_ladder = np.repeat(stretches["ladder"].to_numpy(), stretches["rows"])
        peaks = rows.filter(_SIZED & ~pl.Series(is_ladder))
        _refuse_impossible(peaks)
        failed = _report_losses(stretches)
        was_run = _dyes_run(stretches).with_columns(sized=~pl.col("sample").is_in(failed.implode()))
        yield name_markers(was_run, peaks, marker, dyes)


def name_markers(
    was_run: pl.DataFrame, peaks: pl.DataFrame, marker: str | None, dyes: Sequence[str] | None
) -> Batch:
    """Keep `dyes`, and name each marker: `marker`, else as the file does, else after its dye.

    Where a file names several markers, `marker` is a prefix to theirs. `was_run` has a row for each
    path, sample, marker and dye that was read, and whether it was `sized`.
    """
    if dyes:
        wanted = pl.col("dye").is_in([DYES.get(dye.upper(), dye.upper()) for dye in dyes])
        lacking = was_run.filter(~wanted.any().over("path"))
        for path in lacking["path"][:1]:
            held = some(lacking.filter(path=path)["dye"].drop_nulls().unique(maintain_order=True))
            raise file_error(Path(path), None, f"its sample dyes are {held}. Correct --dyes.")
        was_run, peaks = was_run.filter(wanted), peaks.filter(wanted)
    sources = [pl.col("marker"), pl.col("dye"), pl.lit(DEFAULT_MARKER)]
    if marker:
        several = was_run.filter(pl.col("marker").n_unique().over("path") > 1)["path"].unique()
        within = pl.when(pl.col("path").is_in(several.implode())).then("marker").cast(pl.String)
        sources = [*([f"{marker}:" + within] if len(several) else []), pl.lit(marker)]
    named = pl.coalesce(source.cast(pl.Categorical) for source in sources)
    was_run = was_run.with_columns(marker=named).cast({pl.Categorical: pl.String})
    peaks = peaks.with_columns(marker=named).select("sample", "marker", "dye", *QUANTITIES)
    peaks = peaks.with_columns(peak=_peak_numbers(peaks))
    samples = was_run.select("sample", "marker", "path").unique(maintain_order=True)
    return Batch(samples, {"peaks": peaks, "sample_dyes": was_run.drop("path")})


def _joined(tables: list[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Consecutive tables as one, for as long as each sample is in only one of them."""
    together, seen = [], set()
    for rows in tables:
        samples = set(rows["sample"].unique() if len(tables) > 1 else ())  # a lone one may be large
        if seen & samples:
            yield pl.concat(together)
            together, seen = [], set()
        together.append(rows)
        seen |= samples
    if together:
        yield pl.concat(together)


def _stretches(rows: pl.DataFrame, keys: list[str], **counts: pl.Expr) -> pl.DataFrame:
    """Neighbouring rows with equal `keys` as one: how many `rows`, and how many meet each rule.

    Files list a sample's peaks together, so these are far fewer than the rows.
    """
    found = rows.select(pl.struct(keys).rle()).to_series().struct.unnest()
    lengths = found["len"].to_numpy().astype(np.int32)
    starts = lengths.cumsum() - lengths
    sums = {
        name: np.add.reduceat(rows.select(rule).to_series().to_numpy(), starts, dtype=np.int32)
        for name, rule in counts.items()
    }
    return found.select("value").unnest("value").with_columns(rows=lengths, **sums)


def _peak_numbers(peaks: pl.DataFrame) -> np.ndarray:
    """Each peak's place among those of its sample and marker, from 1."""
    stretches, ends = _stretches(peaks, ["sample", "marker"]), pl.col("rows").cum_sum()
    others_above = stretches.select(ends - ends.over("sample", "marker")).to_series().to_numpy()
    return np.arange(1, peaks.height + 1, dtype=np.int32) - others_above.repeat(stretches["rows"])


def _mark_ladder(stretches: pl.DataFrame) -> pl.DataFrame:
    """Add `ladder`: starred rows, and all rows of a sample's ladder dye.

    That is a dye with stars, or a red or orange one that sits on whole sizes while others do not.
    A sample whose ladder failed shows neither, and takes the dye of the rest of the file.
    """
    stars = (pl.col("rows") * pl.col("starred")).sum()
    dyes = stretches.group_by("path", "sample", "dye").agg(pl.sum("whole", "sized"), stars=stars)
    whole, sized, shown = pl.col("whole"), pl.col("sized"), pl.col("shown")
    is_standard = (pl.col("dye").is_in(["R", "O"]) & (2 * whole > sized)).fill_null(False)
    other_whole, other_sized = ((each * ~is_standard).sum().over("path") for each in (whole, sized))
    is_standard &= (2 * other_whole < other_sized) & (whole >= _LADDER_SIZES)
    dyes = dyes.with_columns(shown=(pl.col("stars") >= _LADDER_STARS) | is_standard)
    usual = shown.any().over("path", "dye") & ~shown.any().over("sample")
    ladders = dyes.drop_nulls("dye").filter(shown | usual).select("sample", "dye", ladder=True)
    marked = stretches.join(ladders, ["sample", "dye"], "left", maintain_order="left")
    return marked.with_columns(ladder=pl.col("ladder").fill_null(False) | pl.col("starred"))


def _report_losses(stretches: pl.DataFrame) -> pl.Series:
    """Say what is set aside, and return the samples in which sizing failed."""
    samples = stretches.group_by("path", "sample", maintain_order=True).agg(
        (pl.col("sized", "unsized") * ~pl.col("ladder")).sum(),
        ladder=(pl.col("rows") * pl.col("ladder")).sum(),
    )
    has_failed = (pl.col("unsized") >= _FAILED_SIZING) & (pl.col("sized") == 0)
    files = samples.group_by("path", maintain_order=True).agg(
        pl.sum("sized", "ladder", "unsized"), pl.col("sample").filter(has_failed).sort()
    )
    for path, sized, ladder, unsized, failed in files.iter_rows():
        if ladder or unsized:
            note(
                f"{path}: {count(sized, 'peak')}; set aside "
                f"{count(ladder, 'ladder row')} and {count(unsized, 'unsized row')}."
            )
        if failed:
            note(f"{path}: no peak was sized in {some(failed)}.")
    return samples.filter(has_failed)["sample"]


def _dyes_run(stretches: pl.DataFrame) -> pl.DataFrame:
    """Each path, sample, marker and dye. Where a file names no markers, all have all its dyes."""
    seen = stretches.select("path", "sample", "marker", "dye", "ladder").unique(maintain_order=True)
    for path in seen.filter(pl.col("ladder").all().over("path"))["path"][:1]:
        problem = "it holds only ladder peaks. Export the samples' dyes too."
        raise file_error(Path(path), None, problem)
    listed, unnamed = seen.filter(~pl.col("ladder")).drop("ladder"), pl.col("marker").is_null()
    dyes = listed.filter(unnamed).drop("sample").unique(maintain_order=True)
    samples = seen.select("path", "sample").unique(maintain_order=True)
    return pl.concat(
        [listed.filter(~unnamed), samples.join(dyes, "path", maintain_order="left_right")]
    )


def _refuse_impossible(peaks: pl.DataFrame) -> None:
    rules = {"a height or area is negative": (pl.col("height") < 0) | (pl.col("area") < 0)}
    if peaks["height"].has_nulls():
        needs_height = pl.col("area").is_null() | (pl.col("height").count().over("path") > 0)
        rules["a sized peak has no height or area"] = pl.col("height").is_null() & needs_height
    for problem, rule in rules.items():
        for path, line in peaks.filter(rule).select("path", "line")[:1].iter_rows():
            raise file_error(Path(path), line, f"{problem}. Correct it, or delete the peak.")
