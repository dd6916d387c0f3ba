"""Array features: spots become one log intensity a probe, and are normalized to a library."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...warehouse.datasets import attributes, combined, listed_attributes
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.queries import sql_file
from ...warehouse.readers.matrix import Matrix
from ..selection import FeatureJob
from . import probes, quality, signals
from .normalization import Baseline, normalize
from .quantiles import quantiles
from .recipe import Recipe
from .swaps import dye_swaps, refuse_swaps

_PERCENTILES = np.arange(0, 101, 5)


@dataclass(frozen=True)
class _Block:
    """One marker's arrays, before normalization."""

    marker: str
    arrays: pl.DataFrame  # a row for each row of `values`, with columns of `array_quality`
    features: pl.Series
    values: np.ndarray
    method: str  # the normalization that is still to be done


def fill(job: FeatureJob, recipe: Recipe) -> None:
    """Write the features of every marker. An array that one marker excludes is lost to all."""
    arrays = job.warehouse.frame(sql_file(__file__, "members"), job.sources, members=job.members)
    if merged := arrays.filter(pl.struct("sample", "marker").is_duplicated())["sample"].to_list():
        raise UserError(f"--marker-by would merge two markers of {merged[0]!r}. Leave it out.")
    spots = job.warehouse.frame(sql_file(__file__, "layouts"), job.sources, used=arrays[["layout"]])
    if recipe.controls and not job.fitted:
        probes.refuse_unknown_controls(spots, recipe.controls)
    blocks = [_read_block(job, recipe, part, spots) for part in arrays.partition_by("marker")]
    for block in blocks:
        job.excluded.update(_exclusions(block, recipe))
    start = 0
    while blocks:  # each is let go once it is written
        start += _finish(job, recipe, blocks.pop(0), start)


def _read_block(
    job: FeatureJob, recipe: Recipe, arrays: pl.DataFrame, spots: pl.DataFrame
) -> _Block:
    """One marker's `arrays` as log values, one a probe. `spots` are those of every layout."""
    marker, described = arrays["marker"][0], _described(job, arrays)
    signal, stored = signals.choose_signal(arrays, recipe), None
    if job.fitted:
        stored = _stored(job, marker, "feature", "feature_columns", "position")["feature"]
    chosen = probes.choose_probes(spots, arrays, recipe, stored)
    swaps = _orient(job, recipe, marker, signal, described)
    groups = _replicate_groups(described, None if job.fitted else recipe.replicates_by)
    _list_dropped(job, marker, chosen.dropped)

    is_within_arrays = signal.is_two_colour and recipe.normalize == "loess"
    values = signals.log_signals(job, arrays, signal, use_loess=is_within_arrays)
    values[swaps] *= -1
    values = probes.summarize(values, arrays["layout"], chosen, recipe.duplicates)
    arrays = arrays.select(
        *("sample", "marker", "flagged_share", "saturated_share"),
        replicate_group=groups,
        is_dye_swap=swaps,
        copy_of=quality.copies(values, arrays["sample"]),
    )
    method = "none" if is_within_arrays else recipe.normalize
    block = _without_dead_probes(job, _Block(marker, arrays, chosen.names, values, method))
    masked = np.isnan(block.values).mean(axis=1)
    return replace(block, arrays=arrays.with_columns(masked_share=masked))


def _orient(
    job: FeatureJob, recipe: Recipe, marker: str, signal: signals.Signal, described: pl.DataFrame
) -> np.ndarray:
    """Which arrays are dye swaps. Records the signal; new arrays must give the library's."""
    swaps, reference = np.zeros(described.height, bool), recipe.reference
    if job.fitted:
        words, reference = _stored(job, marker, "signal, reference", "array_signals", "1").row(0)
        if words != signal.words:
            raise UserError(
                f"These arrays give the {signal.words}, but the library holds the {words}. "
                "Ingest both in one form."
            )
    if signal.is_two_colour:
        is_unoriented = job.fitted and not reference
        swaps, reference = dye_swaps(described, reference)
        if is_unoriented and swaps.all():
            raise UserError(
                "These arrays all hold the reference in red, and the library's ratios are red over "
                "green, so one may be upside down against the other. Give the library a targets "
                "file with Cy3 and Cy5 columns, and train again."
            )
    elif reference:
        raise UserError("--reference is for ratios of two colours. Leave it out.")
    elif signal.channel:
        refuse_swaps(described)
    row = {"marker": marker, "signal": signal.words, "reference": reference}
    job.draft.write("array_signals", [row])
    return swaps


def _replicate_groups(described: pl.DataFrame, names: str | None) -> pl.Expr:
    if not names:
        return pl.lit(None, pl.String)
    return pl.lit(combined(listed_attributes(described, names, "--replicates-by")))


def _stored(job: FeatureJob, marker: str, columns: str, table: str, order: str) -> pl.DataFrame:
    """What the library's feature run stored for a marker."""
    query = f"SELECT {columns} FROM {table} WHERE marker = $marker ORDER BY {order}"
    return job.warehouse.frame(query, [job.fitted] if job.fitted else [], marker=marker)


def _described(job: FeatureJob, arrays: pl.DataFrame) -> pl.DataFrame:
    """The attributes of each array."""
    sources = arrays.select(sample="source_sample")
    return sources.join(attributes(job.warehouse, job.sources), on="sample", maintain_order="left")


def _list_dropped(job: FeatureJob, marker: str, dropped: dict[str, str]) -> None:
    for reason in dict.fromkeys(dropped.values()):
        names = [probe for probe in dropped if dropped[probe] == reason]
        job.draft.write("dropped_probes", {"marker": marker, "probe": names, "reason": reason})
        note(f"Dropped {count(len(names), 'probe')} ({reason}): {some(names, most=5)}.")


def _without_dead_probes(job: FeatureJob, block: _Block) -> _Block:
    """A library has no use for a probe that is masked on all of its arrays."""
    is_dead = np.asarray(np.isnan(block.values).all(axis=0))
    if job.fitted or not is_dead.any() or is_dead.all():
        return block
    dead = dict.fromkeys(block.features.filter(is_dead), "masked on every array")
    _list_dropped(job, block.marker, dead)
    values = block.values.compress(~is_dead, axis=1)
    return replace(block, features=block.features.filter(~is_dead), values=values)


def _exclusions(block: _Block, recipe: Recipe) -> dict[str, str]:
    """The arrays that are of no use, with the reason for each."""
    varies = np.fmax.reduce(block.values, axis=1) > np.fmin.reduce(block.values, axis=1)
    reason = (
        pl.when(pl.col("masked_share") > recipe.max_masked)
        .then(pl.lit(f"over {recipe.max_masked:.0%} of its probes are masked"))
        .when(pl.Series(~varies))
        .then(pl.lit("no two of its probes differ"))
    )
    return dict(block.arrays.select("sample", reason).drop_nulls().iter_rows())


def _finish(job: FeatureJob, recipe: Recipe, block: _Block, start: int) -> int:
    """Normalize and write a block whose first column is `start`, and return its width."""
    reasons = pl.Series([job.excluded.get(s) for s in block.arrays["sample"]], dtype=pl.String)
    everyone = block.arrays.with_columns(exclusion=reasons)
    if not reasons.has_nulls():
        return 0
    if reasons.count():
        kept = reasons.is_null()
        block = replace(
            block, arrays=block.arrays.filter(kept), values=block.values[kept.to_numpy()]
        )
        block = _without_dead_probes(job, block)
    _normalize(job, recipe, block)
    agreement = quality.agreement(
        block.values, block.arrays["sample"], block.arrays["replicate_group"]
    )
    job.draft.write(
        "array_quality", everyone.join(agreement.drop("replicate_group"), on="sample", how="left")
    )
    _write_features(job, block, start)
    if copies := block.arrays.drop_nulls("copy_of")["sample", "copy_of"].rows():
        note(f"Exact copies of another array: {some(f'{a} = {b}' for a, b in copies)}.")
    return len(block.features)


def _normalize(job: FeatureJob, recipe: Recipe, block: _Block) -> None:
    """Fit the values to the library's baseline, or to their own, which is then stored."""
    samples, marker = block.arrays["sample"], {"marker": block.marker}
    raw = quantiles(block.values, len(_PERCENTILES))
    stored = _stored_baseline(job, block) if job.fitted else None
    baseline = normalize(block.values, block.method, stored, average=recipe.template)
    if not stored:
        ranks = np.arange(len(block.features)) + 1
        job.draft.write("quantile_templates", marker | {"rank": ranks, "value": baseline.template})
        medians = {"feature": block.features, "value": baseline.medians}
        job.draft.write("probe_medians", marker | medians)
    distributions = {
        "sample": samples.gather(np.arange(len(samples)).repeat(len(_PERCENTILES))),
        "percentile": np.tile(_PERCENTILES, len(samples)),
        "raw": raw.ravel(),
        "normalized": quantiles(block.values, len(_PERCENTILES)).ravel(),
    }
    job.draft.write("array_distributions", marker | distributions)


def _stored_baseline(job: FeatureJob, block: _Block) -> Baseline:
    template = _stored(job, block.marker, "value", "quantile_templates", "rank")
    medians = _stored(job, block.marker, "feature, value", "probe_medians", "feature")
    aligned = block.features.replace_strict(medians["feature"], medians["value"])
    return Baseline(template["value"].to_numpy(), aligned.to_numpy())


def _write_features(job: FeatureJob, block: _Block, start: int) -> None:
    features, samples = block.features.to_list(), block.arrays["sample"].to_list()
    positions = np.arange(len(features)) + start
    job.draft.write(
        "feature_columns", {"position": positions, "marker": block.marker, "feature": features}
    )
    matrix = Matrix(samples, features, block.values, pl.DataFrame())
    for part in matrix.parts():
        job.draft.write("features", matrix.long(block.marker, part).drop("position"))
    note(
        f"Features of {count(len(samples), 'array')}: {count(len(features), 'probe')} "
        f"of marker {block.marker}. See array_quality."
    )
