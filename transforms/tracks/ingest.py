"""`ingest tracks`: any track file as samples and strands."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from ...warehouse.ingest import ingest_data, one_by_one
from ...warehouse.intake import Batch
from ...warehouse.messages import UserError, file_error, note, some
from ...warehouse.readers import bigwig, nimblegen, track_names, wiggle
from ...warehouse.readers.grid import Grid
from ...warehouse.readers.nimblegen import design_files, is_design, read_design
from ...warehouse.readers.spreadsheet import is_workbook, split_sheet
from ...warehouse.readers.text import decode, doubt_last_line, read_bytes
from ...warehouse.readers.track import Track
from ...warehouse.readers.track_meaning import Strand, interpret
from ...warehouse.readers.track_table import read_track_table
from ...warehouse.store import Warehouse

MARKERS = {"+": "plus", "-": "minus", ".": "unstranded"}


@dataclass(frozen=True, kw_only=True)
class TrackOptions:
    strand: str | None
    sample: str | None
    role: str | None
    dna: list[str] | None
    columns: list[str] | None
    condition: str | None
    kind: str | None
    scale: str | None

    def __post_init__(self) -> None:
        if self.kind == "coverage" and self.scale == "log":
            raise UserError("Coverage is linear. For logarithms, leave out --kind coverage.")
        if self.dna and self.role:
            raise UserError("--role is for all samples and --dna for some. Give one of the two.")
        if self.sample is not None and not self.sample.strip():
            raise UserError("--sample is blank. Give a name, or leave it out.")


def ingest_tracks(
    warehouse: Warehouse,
    dataset: str,
    files: Sequence[Path],
    options: TrackOptions,
    *,
    design: Sequence[Path] | None,
    prefix: str,
    name: str | None,
) -> None:
    designs = design_files([*(design or ()), *filter(is_design, files)])
    if not (paths := [path for path in files if path not in designs]):
        raise UserError("These are design files, with no measurements. Add the .pair files.")
    probes = read_design(designs) if designs else None
    ingest_data(
        warehouse,
        kind="ingest-tracks",
        dataset=dataset,
        paths=paths,
        options=asdict(options),
        read=one_by_one(lambda path: read_tracks(path, options, probes)),
        companions=designs,
        prefix=prefix,
        name=name,
    )


def read_tracks(path: Path, options: TrackOptions, design: pl.DataFrame | None) -> Iterator[Batch]:
    """One batch for each sample and strand of a file. A note says how each was understood."""
    readings: dict[str, list[str]] = defaultdict(list)
    for track in _tracks(path, options.columns, design):
        sample, strand = _identify(path, track, options.strand)
        if options.sample and readings.keys() - {sample}:
            problem = f"it holds several samples, such as {sample!r}. Leave out --sample."
            raise file_error(path, None, problem)
        stored = options.sample or sample
        role = _role(stored, options)
        parts = list(interpret(path, track, strand=strand, kind=options.kind, scale=options.scale))
        readings[sample].append(_reading(parts, role))
        yield from (_batch(track, part, stored, role, options.condition) for part in parts)
    known = {(options.sample or sample).casefold() for sample in readings}
    if absent := [name for name in options.dna or () if name.casefold() not in known]:
        problem = f"--dna: it has no array {absent[0]!r}. It has: {some(readings, most=30)}."
        raise file_error(path, None, problem)
    alike: dict[str, list[str]] = defaultdict(list)
    for sample, said in readings.items():
        alike[" and ".join(said)].append(options.sample or sample)
    note(f"{path}: " + "; ".join(f"{some(names)} as {said}" for said, names in alike.items()) + ".")


def _role(sample: str, options: TrackOptions) -> str:
    if options.dna:
        return "dna" if sample.casefold() in map(str.casefold, options.dna) else "rna"
    return options.role or track_names.role(sample)


def _tracks(
    path: Path, columns: Sequence[str] | None, design: pl.DataFrame | None
) -> Iterable[Track]:
    text = None
    if not is_workbook(path):
        text = read_bytes(path)
        if text.startswith(bigwig.MAGIC):
            return [bigwig.read_bigwig(path, text)]
        text = decode(path, text, "tracks")
        doubt_last_line(path, text)
        if wiggle.is_wiggle(text):
            return wiggle.read_wiggle(path, text)
    grid = Grid(path, "tracks", text=text)
    if header := nimblegen.pair_header(grid):
        return nimblegen.read_pair(grid, header, design)
    return read_track_table(grid, columns)


def _identify(path: Path, track: Track, flag: str | None) -> tuple[str, str | None]:
    """A track's sample and strand, from its own name and then from its file's."""
    file = split_sheet(path)[0]
    if "strand" in track.rows.columns and (track.rows["strand"] != ".").any():
        return track.name or track_names.stem(file), track_names.SIGNS.get(flag or "")
    sample, strand = track_names.sample_and_strand(path, track.name or "", flag)
    if not (sample and strand):
        stem, stated = track_names.sample_and_strand(
            path, track_names.stem(file), "none" if strand and not flag else flag
        )
        sample, strand = sample or stem, strand or stated
    return sample or file.resolve().parent.name or "sample", strand


def _reading(parts: list[Strand], role: str) -> str:
    kinds = dict.fromkeys(f"{p.scale} probes" if p.kind == "probes" else p.kind for p in parts)
    strands = (MARKERS[p.sign] + (", made positive" if p.negated else "") for p in parts)
    return f"{role.upper()} {some(kinds)} ({some(strands)})"


def _batch(track: Track, part: Strand, sample: str, role: str, condition: str | None) -> Batch:
    key = pl.DataFrame({"sample": [sample], "marker": [MARKERS[part.sign]]})
    last = part.last_positions()
    names = sorted(last.keys() | track.lengths.keys())
    sequences = pl.DataFrame(
        [(name, track.lengths.get(name), last.get(name, 0)) for name in names],
        {"sequence": pl.String, "length": pl.Int32, "last_pos": pl.Int32},
        orient="row",
    )
    rows = part.rows.filter(pl.col("value") != 0) if part.kind == "coverage" else part.rows
    described = {"role": role, "kind": part.kind, "scale": part.scale, "negated": part.negated}
    described["checksum"] = _checksum(rows, names)
    tables = {
        "tracks": key.hstack(pl.DataFrame([described])),
        "track_values": rows.with_columns(
            sample=pl.lit(sample, pl.Enum([sample])), strand=pl.lit(part.sign, pl.Enum([part.sign]))
        ),
        "track_sequences": key.join(sequences, how="cross"),
    }
    attributes = pl.DataFrame({"sample": [sample], "attribute": "condition", "value": condition})
    return Batch(key, tables, attributes if condition else None)


def _checksum(rows: pl.DataFrame, names: list[str]) -> int:
    checksum = zlib.crc32(repr(names).encode())
    for column in rows["start_pos", "end_pos", "value"]:
        checksum = zlib.crc32(column.to_numpy().data, checksum)
    return checksum
