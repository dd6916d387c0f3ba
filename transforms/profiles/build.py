"""Community profiles: each block's peaks are filtered, binned and divided by their total."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ...warehouse.columns import coded
from ...warehouse.look_ahead import look_ahead
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.queries import sql_file
from ..selection import FeatureJob
from . import binning, noise
from .blocks import plan_blocks

PRIMER_BASES = 50.0  # shorter peaks are primers and their dimers
WIDTHS = {"cluster": 2.0, "round": 1.0, "window": 2.0}
MOST_OFFSETS = 1000


@dataclass(frozen=True, kw_only=True)
class Recipe:
    min_size: float | None = None  # PRIMER_BASES for peaks; none for matrices
    max_size: float | None = None
    min_height: float = 0.0
    min_share: float = 0.0
    abdo: float | None = None
    min_total: float = 0.0
    signal: str = "height"
    binning: str = "cluster"
    bin_width: float | None = None  # by WIDTHS
    shift: float = 0.1

    def __post_init__(self) -> None:
        object.__setattr__(self, "bin_width", self.width)
        if self.binning == "window" and self.width / self.shift > MOST_OFFSETS:
            raise UserError(f"That is over {MOST_OFFSETS:,} offsets, the limit. Raise --shift.")

    @property
    def width(self) -> float:
        return self.bin_width or WIDTHS[self.binning]


@dataclass(frozen=True)
class _Signals:
    """A block as it was ingested."""

    name: str
    peaks: pl.DataFrame  # row, size, height, signal; and name_index for a matrix's cells
    names: pl.DataFrame | None  # a matrix's features: name_index, feature, size
    stored: pl.DataFrame | None  # the fitted columns, for new samples


@dataclass(frozen=True)
class _Block:
    name: str
    columns: pl.DataFrame  # feature, and low and high if it bins peaks
    cells: pl.DataFrame  # row, column, value
    quality: pl.DataFrame  # one row a sample, in order


def fill(job: FeatureJob, recipe: Recipe) -> None:
    plan = plan_blocks(job)
    samples = job.members["sample"].unique().sort()
    members = job.members.join(samples.to_frame().with_row_index("row"), on="sample")
    job.draft.write("profile_blocks", plan)
    read = (
        _read_block(job, recipe, name, members.filter(marker=marker), dye)
        for name, marker, dye, _ in plan.iter_rows()
    )
    blocks = [*look_ahead(lambda signals: _build_block(signals, recipe, samples), read, depth=1)]
    quality = pl.concat(block.quality for block in blocks)
    job.excluded.update(_exclusions(quality, recipe) | job.excluded)
    reasons = pl.col("sample").replace_strict(job.excluded, default=None, return_dtype=pl.String)
    job.draft.write("profile_quality", quality.with_columns(exclusion=reasons))
    columns = [block.columns.with_columns(marker=pl.lit(block.name)) for block in blocks]
    job.draft.write(
        "feature_columns", pl.concat(columns, how="diagonal").with_row_index("position")
    )
    included = np.array([sample not in job.excluded for sample in samples])
    for block in blocks:
        cells = block.cells.filter(included[block.cells["row"].to_numpy()])
        named = cells.select(
            sample=coded(samples, cells["row"]),
            marker=pl.lit(block.name, pl.Categorical),
            feature=coded(block.columns["feature"], cells["column"]),
            value="value",
        )
        job.draft.write("features", named)
    sizes = some(f"{block.name} ({block.columns.height:,})" for block in blocks)
    note(f"Features of {count(int(included.sum()), 'profile')}, by marker: {sizes}.")
    if job.fitted:
        worst = quality.sort("outside_share", descending=True).row(0, named=True)
        note(
            f"Signal outside the stored bins: {quality['outside_share'].mean():.1%} on average, "
            f"and at most {worst['outside_share']:.1%} ({worst['sample']}). See profile_quality."
        )


def _read_block(
    job: FeatureJob, recipe: Recipe, name: str, members: pl.DataFrame, dye: str
) -> _Signals:
    def frame(file: str, **given: object) -> pl.DataFrame:
        return job.warehouse.frame(sql_file(__file__, file), job.sources, members=members, **given)

    stored = None
    if job.fitted:
        query = (
            "SELECT feature, low, high FROM feature_columns WHERE marker = $name ORDER BY position"
        )
        stored = job.warehouse.frame(query, [job.fitted], name=name)
    if members["source_table"][0] == "peaks":
        return _Signals(name, frame("peak_signal", dye=dye, signal=recipe.signal), None, stored)
    names = frame("cell_names").with_row_index("name_index")
    return _Signals(name, frame("cell_signal", names=names), names, stored)


def _build_block(signals: _Signals, recipe: Recipe, samples: pl.Series) -> _Block:
    if signals.names is None:
        read, kept, columns = _bin_peaks(signals.peaks, recipe, signals.stored)
    else:
        read, kept, columns = _match_cells(signals.peaks, signals.names, recipe, signals.stored)

    def by_sample(peaks: pl.DataFrame, weigh: bool) -> np.ndarray:
        return np.bincount(peaks["row"], peaks["signal"] if weigh else None, len(samples))

    totals = by_sample(kept, True)
    outside = by_sample(kept.filter(pl.col("column") < 0), True)
    quality = {
        "sample": samples,
        "marker": signals.name,
        "peaks_read": by_sample(read, False),
        "peaks_kept": by_sample(kept, False),
        "signal_read": by_sample(read, True).astype(float),
        "signal_kept": totals.astype(float),
        "outside_share": outside / np.where(totals > 0, totals, 1),
    }
    cells = _sum_runs(kept.filter(pl.col("column") >= 0))
    cells = cells.with_columns(value=cells["signal"] / totals[cells["row"].to_numpy()])
    return _Block(signals.name, columns, cells, pl.DataFrame(quality))


def _sum_runs(peaks: pl.DataFrame) -> pl.DataFrame:
    """Add up the peaks that share a row and a column, which stand together."""
    rows, columns = peaks["row"].to_numpy(), peaks["column"].to_numpy()
    starts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(columns, prepend=-1))
    sums = np.add.reduceat(peaks["signal"].to_numpy(), starts)
    return pl.DataFrame({"row": rows[starts], "column": columns[starts], "signal": sums})


def _bin_peaks(
    read: pl.DataFrame, recipe: Recipe, stored: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The block's peaks as read, those kept with their `column`, and the columns."""
    if read["signal"].has_nulls() or (recipe.min_height and read["height"].has_nulls()):
        other = "area" if read["height"].has_nulls() else "height"
        raise UserError(f"Some peaks have only their {other}. Use --signal {other} alone.")
    read = _sorted(read, "size")
    kept = _filter(read, recipe, PRIMER_BASES if recipe.min_size is None else recipe.min_size)
    sizes = kept["size"].to_numpy()
    if stored is not None:
        bins = binning.Bins(stored["low"].to_numpy(), stored["high"].to_numpy())
    else:
        bins = _fit_bins(kept, recipe)
    column = bins.locate(sizes)
    if stored is None:
        centres = (bins.low + bins.high) / 2
        if recipe.binning == "cluster":
            centres = np.bincount(column, sizes) / np.maximum(np.bincount(column), 1)
        stored = pl.DataFrame({"feature": _bin_names(centres), "low": bins.low, "high": bins.high})
    return read, kept.with_columns(column=column), stored


def _fit_bins(peaks: pl.DataFrame, recipe: Recipe) -> binning.Bins:
    sizes = peaks["size"].to_numpy()
    if not len(sizes):
        return binning.Bins(sizes, sizes)
    if recipe.binning == "round":
        return binning.rounded(sizes, recipe.width)
    if recipe.binning == "cluster":
        return binning.clustered(sizes, recipe.width)
    rows, shares = (column.to_numpy() for column in peaks.select("row", noise.SHARE))
    return binning.best_windows(sizes, rows, shares, width=recipe.width, shift=recipe.shift)


def _bin_names(centres: np.ndarray) -> pl.Series:
    """Sizes with the fewest decimals, from one up, that tell all bins apart."""
    spellings = ([f"{round(c, places):.15g}" for c in centres.tolist()] for places in range(1, 16))
    return pl.Series(next(s for s in spellings if len(set(s)) == len(s)), dtype=pl.String)


def _match_cells(
    read: pl.DataFrame, names: pl.DataFrame, recipe: Recipe, stored: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """As `_bin_peaks`, for matrices, whose features are matched by name."""
    if (recipe.min_size or recipe.max_size) and names["size"].has_nulls():
        unsized = names.filter(pl.col("size").is_null())["feature"]
        raise UserError(
            f"A size range needs features named by size, unlike {some(unsized, most=3)}."
        )
    # R puts an X before any name that starts with a digit; spreadsheets write 101.0 or 101,5.
    plain = pl.col("feature").str.replace(r"^X(\d)", "$1").str.replace(r"^(\d+),(\d+)$", "$1.$2")
    plain = plain.str.replace(r"^(\d+)\.0+$", "$1")
    if stored is None:
        in_range = names.filter(_in_range(recipe, recipe.min_size))
        stored = in_range.filter(plain.is_first_distinct()).select("feature")
    places = {name: place for place, name in enumerate(stored.select(plain).to_series())}
    column = np.array([places.get(name, -1) for name in names.select(plain).to_series()], np.int32)
    read = read.with_columns(column=column[read["name_index"].to_numpy()])
    read = _sorted(read, "column", "name_index")
    return read, _filter(read, recipe, recipe.min_size), stored


def _sorted(peaks: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """By row and then by `keys`, an order that files usually have within a sample."""
    peaks = peaks.sort("row", maintain_order=True)
    return peaks if peaks.is_sorted(["row", *keys]) else peaks.sort("row", *keys)


def _in_range(recipe: Recipe, min_size: float | None) -> pl.Expr:
    max_size = np.inf if recipe.max_size is None else recipe.max_size
    return pl.col("size").is_between(min_size or 0, max_size).fill_null(True)


def _filter(peaks: pl.DataFrame, recipe: Recipe, min_size: float | None) -> pl.DataFrame:
    tall = pl.col("height").fill_null(0) >= recipe.min_height
    peaks = peaks.filter(_in_range(recipe, min_size), tall, pl.col("signal") > 0)
    if recipe.min_share:
        peaks = peaks.filter(recipe.min_share <= noise.SHARE)
    return noise.above_noise(peaks, recipe.abdo) if recipe.abdo else peaks


def _exclusions(quality: pl.DataFrame, recipe: Recipe) -> dict[str, str]:
    totals = quality.group_by("sample").agg(pl.col("peaks_read", "peaks_kept", "signal_kept").sum())
    reason = (
        pl.when(pl.col("peaks_read") == 0)
        .then(pl.lit("it is empty, or has no sized peaks"))
        .when(pl.col("peaks_kept") == 0)
        .then(pl.lit("no peak passes the size range and the noise filters"))
        .when(pl.col("signal_kept") < recipe.min_total)
        .then(pl.lit(f"its total signal is under {recipe.min_total:g}"))
    )
    return dict(totals.select("sample", reason).drop_nulls().sort("sample").iter_rows())
