"""The `transcripts` analysis: loads tracks, runs both stages and writes the tables."""

from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from ...transforms.tracks import spans
from ...transforms.tracks.checks import check_strands
from ...transforms.tracks.load import input_runs, load_tracks
from ...transforms.tracks.prepare import Prepared, Tracks, prepare
from ...transforms.tracks.signals import row_means
from ...transforms.tracks.stages import write_snr, write_stages
from ...warehouse.commit import build
from ...warehouse.draft import Draft
from ...warehouse.messages import UserError
from ...warehouse.provenance import Plan
from ...warehouse.store import Run, Warehouse
from . import extents, kinds, states, stored
from .background import require_rna
from .regions import Regions
from .survey import Survey, survey

KIND = "transcripts"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The options of `transcripts`. `folds` of 0 leaves out one region at a time."""

    where: str | None = None
    swap_strands: bool = False
    model: str | None = None
    paper: bool = False
    second_stage: bool = True
    bandwidth: float | None = None
    c: float = states.COST
    folds: int = states.FOLDS


def find_transcripts(
    warehouse: Warehouse, dataset: str, recipe: Recipe, *, seed: int = 0, name: str | None = None
) -> Run:
    """Return the run that holds the dataset's transcripts, building it unless it exists."""
    inputs = input_runs(warehouse, dataset)
    trained = warehouse.run(recipe.model, KIND) if recipe.model else None

    def fill(draft: Draft) -> None:
        tracks = load_tracks(warehouse, inputs, where=recipe.where, swap=recipe.swap_strands)
        prepared = prepare(tracks)
        if trained:
            _require_same_platform(warehouse, trained, prepared)
        model = stored.read_model(warehouse, trained) if trained else None
        _analyse(draft, tracks, prepared, recipe, model, seed)

    parents = [*inputs, trained] if trained else inputs
    plan = Plan(
        kind=KIND, dataset=dataset, parameters=asdict(recipe), seed=seed, inputs=parents, name=name
    )
    return build(warehouse, plan, fill)


def _analyse(
    draft: Draft,
    tracks: Tracks,
    prepared: Prepared,
    recipe: Recipe,
    model: states.Model | None,
    seed: int,
) -> None:
    samples = tracks.rna["sample"].to_list()
    draft.write("sequence_matches", tracks.sequences)
    if prepared.layout.has_both_strands:
        draft.write("strand_checks", check_strands(prepared, samples, swap=recipe.swap_strands))
    seen = survey(prepared, bandwidth=recipe.bandwidth, leakage=not recipe.paper)
    smoothed = np.full(len(prepared.signals.probes), np.nan)
    smoothed[seen.present] = seen.profile.smoothed
    write_stages(draft, prepared, samples, smoothed)

    if model:
        expressed = states.label(seen.profile, model)
    else:
        model, regions, expressed = states.learn(
            seen.profile, paper=recipe.paper, cost=recipe.c, folds=recipe.folds, seed=seed
        )
        coverage = prepared.signals.bases is not None
        require_rna(seen.profile, regions, expressed, coverage=coverage, paper=recipe.paper)
        _write_regions(draft, prepared, seen, regions)
    stored.write_model(draft, model)
    expressed = states.flip_short(expressed & ~seen.leaky, seen.profile.chains)
    draft.write(
        "probe_states", {"probe": seen.present, "expressed": expressed, "leakage": seen.leaky}
    )

    if recipe.second_stage:
        found = extents.transcripts(prepared, seen, expressed)
    else:
        found = extents.stretches(seen, expressed)
    _write_transcripts(draft, tracks, prepared, seen, found)
    figures = {
        "background": seen.profile.background,
        "bandwidth": seen.bandwidth,
        "bin_width": None if prepared.signals.bases is None else seen.spacing,
        "expressed_share": float(expressed.mean()),
        "leak_rate": seen.leakage.rate,
    }
    draft.write("metrics", [{"metric": k, "value": v} for k, v in figures.items() if v is not None])


def _write_regions(draft: Draft, prepared: Prepared, seen: Survey, regions: Regions) -> None:
    places = prepared.layout.locate(extents.probes_to_axis(seen, regions.spans))
    rows = places.with_row_index("region", 1).with_columns(
        label=pl.Series(stored.STATES).gather(regions.label),
        probes=spans.lengths(regions.spans),
        accuracy=regions.accuracy,
        kept=regions.kept,
    )
    draft.write("training_regions", rows)
    stages = {
        "raw": row_means(prepared.signals.raw)[seen.present],
        "normalized": seen.profile.signal,
        "smoothed": seen.profile.smoothed,
    }
    write_snr(draft, stages, regions.kept_spans(1), regions.kept_spans(0))


def _write_transcripts(
    draft: Draft, tracks: Tracks, prepared: Prepared, seen: Survey, found: np.ndarray
) -> None:
    signals = prepared.signals
    probes = np.searchsorted(signals.axis, found)
    level = spans.means(signals.pooled, probes) - seen.profile.background
    measured = np.isfinite(level)
    rows, members = kinds.describe(prepared, found[measured])
    draft.write("transcripts", rows.with_columns(level=level[measured]).sort("transcript"))
    draft.write("transcript_genes", members.sort("transcript", "position"))
    for column, (sample, condition) in enumerate(tracks.rna["sample", "condition"].rows()):
        expression = pl.Series(signals.expression(column, probes[measured]), nan_to_null=True)
        labels = {"sample": pl.lit(sample), "condition": pl.lit(condition, pl.String)}
        draft.write(
            "transcript_expression", rows.select("transcript", expression=expression, **labels)
        )


def _require_same_platform(warehouse: Warehouse, trained: Run, prepared: Prepared) -> None:
    was_coverage = bool(warehouse.rows("FROM metrics WHERE metric = 'bin_width'", [trained]))
    if was_coverage != (prepared.signals.bases is not None):
        theirs, ours = ("coverage", "probes") if was_coverage else ("probes", "coverage")
        raise UserError(
            f"The model {trained.name!r} was trained on {theirs}, and this dataset holds {ours}. "
            "Leave out --model to train on this dataset."
        )
