"""Reads a dataset's tracks and annotation, and checks that they can be analysed together."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from ...warehouse import datasets
from ...warehouse.messages import UserError, note, some
from ...warehouse.queries import sql_file
from ...warehouse.store import Run, Warehouse
from .layout import FLIPPED, UNSTRANDED, Layout
from .names import Replicon, match_names
from .prepare import MOST_BASES, Tracks

STRANDS = {"plus": "+", "minus": "-", "unstranded": UNSTRANDED}


def input_runs(warehouse: Warehouse, dataset: str) -> list[Run]:
    """Return the dataset's tracks and sheets, and its latest annotation."""
    datasets.data_runs(warehouse, dataset, "ingest-tracks")
    annotations = warehouse.runs(dataset, "ingest-annotation")
    if not annotations:
        raise UserError(
            f"The dataset {dataset!r} has no annotation, from which the model learns. "
            "Add one with `microprint ingest annotation`."
        )
    return [*datasets.attribute_runs(warehouse, dataset), annotations[-1]]


def load_tracks(
    warehouse: Warehouse, runs: Sequence[Run], *, where: str | None, swap: bool
) -> Tracks:
    """Return the samples that `where` selects, with every DNA array unless it selects some."""
    samples = _samples(warehouse, runs, where)
    strands = _strands(samples.filter(role="rna"))
    sequences = _sequences(warehouse, runs, samples)
    if "coverage" in samples["kind"] and (bases := sequences["length"].sum()) > MOST_BASES:
        raise UserError(
            f"The tracks span {bases:,} bases, and the limit for coverage is {MOST_BASES:,}. "
            "Ingest groups of sequences as separate datasets."
        )
    if swap and UNSTRANDED in strands:
        raise UserError("The tracks have no strands to swap. Leave out --swap-strands.")
    if swap:
        strands = pl.DataFrame({"strand": strands}).select(FLIPPED)["strand"].to_list()
    query = "SELECT gene, name, type, sequence, strand, start_pos, end_pos FROM genes ORDER BY gene"
    read = partial(_read, warehouse, runs, samples, sequences, swap=swap)
    return Tracks(samples, strands, sequences, warehouse.frame(query, runs), read)


def _read(
    warehouse: Warehouse,
    runs: Sequence[Run],
    samples: pl.DataFrame,
    sequences: pl.DataFrame,
    sample: str,
    layout: Layout,
    *,
    swap: bool,
) -> pl.DataFrame:
    """Return a sample's rows as `Tracks.read` does."""
    chains = layout.chains.join(sequences, on="sequence").select(
        "chain", FLIPPED if swap else "strand", sequence="track_sequence"
    )
    query, parts = sql_file(__file__, "chain_rows"), []
    for strand in _signs(samples.filter(sample=sample)["markers"].item()):
        served = (
            chains.filter(strand=strand) if layout.stranded and strand != UNSTRANDED else chains
        )
        parts.append(
            warehouse.frame(query, runs, sample=sample, strand=strand, chains=served.drop("strand"))
        )
    return pl.concat(parts)


def _signs(markers: str) -> list[str]:
    return [STRANDS[marker] for marker in markers.split(" and ")]


def _samples(warehouse: Warehouse, runs: Sequence[Run], where: str | None) -> pl.DataFrame:
    described = datasets.attributes(warehouse, runs)
    named = [column for column in described.columns if column.casefold() == "condition"]
    condition = pl.col(named[0]) if named else pl.lit(None, pl.String)
    query = """
        SELECT sample, min(role) AS role, min(kind) AS kind, min(scale) AS scale,
            string_agg(marker, ' and ' ORDER BY marker) AS markers
        FROM tracks GROUP BY sample ORDER BY sample
    """
    samples = warehouse.frame(query, runs).join(
        described.select("sample", condition=condition), on="sample", maintain_order="left"
    )
    chosen = pl.col("sample").is_in(
        datasets.select(warehouse, described, where)["sample"].to_list()
    )
    is_dna = pl.col("role") == "dna"
    samples = samples.filter(chosen | (is_dna & ~(is_dna & chosen).any()))
    if "rna" not in samples["role"]:
        raise UserError(
            f"Only DNA references were {'selected' if where else 'ingested'}: "
            f"{some(samples['sample'])}. Transcripts need a sample with the role rna."
        )
    return samples


def _strands(rna: pl.DataFrame) -> list[str]:
    """Return the strands that were measured, which must be the same in every RNA sample."""
    kinds = rna.group_by("kind", "markers", maintain_order=True).agg("sample").rows()
    if len(kinds) > 1:
        listed = "; ".join(f"{some(names)}: {kind}, {markers}" for kind, markers, names in kinds)
        raise UserError(
            f"The RNA samples differ in kind or in strands ({listed}). Ingest the strands that "
            "are missing, or choose samples with --where."
        )
    strands = _signs(kinds[0][1])
    if len(strands) > 1 and UNSTRANDED in strands:
        raise UserError(
            f"{some(kinds[0][2])} has both stranded and unstranded tracks. "
            "Remove the ingest of one kind with `microprint rm`."
        )
    if strands in (["+"], ["-"]):
        note(f"Only the {kinds[0][1]} strand was ingested, so the other gets no transcripts.")
    return strands


def _sequences(warehouse: Warehouse, runs: Sequence[Run], samples: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `sequence_matches`."""
    found = warehouse.frame(sql_file(__file__, "replicons"), runs, chosen=samples.select("sample"))
    tracks, annotation = (
        {row[0]: Replicon(*row) for row in found.filter(source=source).drop("source").rows()}
        for source in ("tracks", "annotation")
    )
    matched = match_names(list(tracks.values()), list(annotation.values()))
    if renamed := [f"{ours} to {theirs}" for ours, theirs in matched.items() if ours != theirs]:
        note(f"Matched the tracks' sequences to the annotation's: {some(renamed)}.")
    if bare := [name for name in tracks if name not in matched]:
        note(f"The annotation lacks {some(bare)}, so all transcripts there are without genes.")
    measured = set(matched.values())
    if absent := [
        name for name, each in annotation.items() if each.extent and name not in measured
    ]:
        note(f"The tracks lack {some(absent)}, so those genes get no transcripts.")
    rows = []
    for name, track in tracks.items():
        known = annotation[matched[name]] if name in matched else track
        stated = known.length or track.length
        length = max(stated or known.extent, track.extent, 1)
        rows.append((name, known.name, length, known.circular and length == stated))
    return pl.DataFrame(rows, ["track_sequence", "sequence", "length", "circular"], orient="row")
