"""NimbleGen .pair intensities, placed on the genome by the design's .pos and .ndf files."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ..messages import UserError, count, note, some
from . import numbers
from .grid import Grid, Row
from .table import Table
from .text import COMPRESSED
from .track import STRAND, Track, as_sequences, column_of, positions, strands

_DESIGN_ENDING = re.compile(rf"(?i)\.(pos|ndf)(\.({COMPRESSED}))?$")
_MOST_ABSENT = 0.01  # of the probes; a .pair file that lacks more is cut or of another design
_STRAND_WORDS = {"+": r"(?i)FORWARD|FWD|\dFS\d", "-": r"(?i)REVERSE|(^|_)REV(_|$)|\dRS\d"}


def is_design(path: Path) -> bool:
    return bool(_DESIGN_ENDING.search(path.name))


def design_files(given: Sequence[Path]) -> list[Path]:
    """The files given, and the .pos or .ndf of the same name beside one that came alone."""
    if len(given) != 1 or not (ending := _DESIGN_ENDING.search(given[0].name)):
        return list(given)
    stem = given[0].name[: ending.start()]
    beside = sorted(given[0].parent.glob(f"{glob.escape(stem)}.*"))
    others = (path for path in beside if _DESIGN_ENDING.fullmatch(path.name, len(stem)))
    return [*given, *(path for path in others if ending[1] not in path.name[len(stem) :])][:2]


def read_design(paths: Sequence[Path]) -> pl.DataFrame:
    """One row per probe and place in the genome: probe, then the columns of a track but value."""
    placed, described = [], []
    for path in paths:
        grid = Grid(path, "tracks")
        if header := grid.header_with(["PROBE_ID"], ["CHROMOSOME"], ["POSITION"]):
            placed.append(_places(Table(grid, header)))
        elif header := grid.header_with(["PROBE_ID"], ["PROBE_SEQUENCE"]):
            described.append(_oligos(grid, header))
        else:
            raise grid.error(None, "it is no NimbleGen .pos or .ndf file. Give those as --design.")
    if not placed:
        raise UserError(
            f"{some(paths)}: an .ndf counts positions within each tiled region, not along the "
            "genome. Add the design's .pos file with another --design."
        )
    design = pl.concat(placed, how="diagonal")
    length, labels = pl.col("length"), pl.col("labels")
    if described:
        oligos = pl.concat(described).unique("probe", keep="first")
        design = design.join(oligos, on="probe", how="left", maintain_order="left")
        length, labels = (
            pl.coalesce(length, "bases"),
            labels + " " + pl.col("container").fill_null(""),
        )
    plus, minus = (labels.str.contains(words) for words in _STRAND_WORDS.values())
    named = pl.when(plus & ~minus).then(pl.lit("+")).when(minus & ~plus).then(pl.lit("-"))
    return design.select(
        "probe",
        "start_pos",
        "copies",
        sequence=as_sequences(design["sequence"]),
        end_pos=pl.col("start_pos") + length.fill_null(1) - 1,
        strand=pl.coalesce("strand", named, pl.lit(".")).cast(STRAND),
    )


def pair_header(grid: Grid) -> Row | None:
    return grid.header_with(["PROBE_ID"], ["PM"], ["IMAGE_ID", "GENE_EXPR_OPTION", "SEQ_ID"])


def read_pair(grid: Grid, header: Row, design: pl.DataFrame | None) -> Iterator[Track]:
    """One track an image. Controls, which the design does not place, are left out."""
    if design is None:
        raise grid.error(
            None, "a .pair file has no genome positions. Add --design with its .pos file."
        )
    probe, signal = column_of(header, "PROBE_ID"), column_of(header, "PM")
    labels = {"image": header.find("IMAGE_ID"), "region": header.find("SEQ_ID")}
    stated = [column for column in labels.values() if column is not None]
    table = Table(grid, header, columns=[probe, signal, *stated], numeric=[signal])
    spots = pl.DataFrame(
        {
            "probe": table.text(probe, required=True),
            "value": table.numbers([signal], missing=numbers.MISSING)[:, 0],
            **{
                name: None if c is None else table.text(c, required=True)
                for name, c in labels.items()
            },
        }
    ).cast({"value": pl.Float32, "image": pl.String, "region": pl.String})
    images = spots.partition_by("image", as_dict=True, include_key=False)
    for (name,), measured in images.items():
        rows = design.join(
            measured.with_row_index("spot"), on="probe", how="left", maintain_order="left"
        )
        _check_match(grid, rows, measured)
        rows = rows.drop("probe", "spot", "region")
        yield Track(rows, str(name) if len(images) > 1 else None, kind="probes")


def _check_match(grid: Grid, rows: pl.DataFrame, spots: pl.DataFrame) -> None:
    """Raise unless the array has the design's probes, and the design has all but the controls."""
    absent = rows["probe"].filter(rows["spot"].is_null())
    if len(absent) > _MOST_ABSENT * rows.height:
        raise grid.error(
            None,
            f"it lacks {len(absent):,} of the design's {rows.height:,} probes, such as "
            f"{absent[0]!r}. It is truncated, or --design names another array's design.",
        )
    is_placed = np.zeros(spots.height, bool)
    is_placed[rows["spot"].drop_nulls().to_numpy()] = True
    unplaced = spots.filter(~is_placed)
    lost = unplaced.join(rows.select("region").unique(), on="region")["probe"]
    if len(lost) > _MOST_ABSENT * rows.height:
        raise grid.error(
            None,
            f"the design does not place {len(lost):,} probes of its tiled regions, such as "
            f"{lost.min()!r}. The .pos file is truncated, or is another array's.",
        )
    if unplaced.height:
        note(f"{grid.path}: left out {count(unplaced.height, 'control spot')}.")


def _places(table: Table) -> pl.DataFrame:
    header = table.header
    probes = table.text(column_of(header, "PROBE_ID"), required=True)
    region, strand, length, copies = map(header.find, ("SEQ_ID", "STRAND", "LENGTH", "COUNT"))
    return pl.DataFrame(
        {
            "probe": probes,
            "sequence": table.text(column_of(header, "CHROMOSOME"), required=True),
            "start_pos": positions(table, column_of(header, "POSITION")),
            "labels": probes if region is None else probes + " " + table.text(region).fill_null(""),
            "strand": None if strand is None else strands(table, strand),
            "length": None if length is None else positions(table, length),
            "copies": None if copies is None else positions(table, copies, least=0).clip(1),
        }
    ).cast({"strand": pl.String, "length": pl.Int32, "copies": pl.Int32})


def _oligos(grid: Grid, header: Row) -> pl.DataFrame:
    probe, bases = column_of(header, "PROBE_ID"), column_of(header, "PROBE_SEQUENCE")
    container = header.find("CONTAINER")
    table = Table(grid, header, columns=[c for c in (probe, bases, container) if c is not None])
    return pl.DataFrame(
        {
            "probe": table.text(probe),
            "bases": table.text(bases).str.len_chars().cast(pl.Int32),
            "container": "" if container is None else table.text(container),
        }
    )
