"""A simulated NimbleGen tiling experiment: uneven probes and affinities, 3 RNA and 3 DNA arrays."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

TITLE = "Finding transcripts in a tiling array"
SEQUENCE, LENGTH = "chromosome", 240_000
ARRAYS, PROBE_LENGTH, CONTROLS = 3, 50, 40
SPACINGS = (12, 18, 24, 36, 60), (0.3, 0.35, 0.2, 0.1, 0.05)  # bases, and how often each occurs
CONTAINERS = {"+": "FORWARD", "-": "REVERSE"}

COMMANDS = (
    "ingest tracks tiling transcripts/*.pair --design transcripts/design.pos",
    "ingest annotation tiling transcripts/genes.gff3",
    "transcripts tiling --name tiling-transcripts",
    "export transcripts/browser --run tiling-transcripts",
)
QUERIES = (
    "SELECT type, count(*) AS n FROM transcripts WHERE run = 'tiling-transcripts' GROUP BY type",
    "SELECT stage, snr FROM stage_snr WHERE run = 'tiling-transcripts'",
)


@dataclass(frozen=True)
class Unit:
    """A transcription unit. Positions are 1-based and closed."""

    strand: str
    start: int
    end: int
    level: float  # RNA as a multiple of the DNA signal; 0 if it is silent
    genes: tuple[tuple[int, int], ...] = ()


def simulate(folder: Path, rng: np.random.Generator) -> None:
    """Write the design, the arrays and the annotation, and the true transcripts as truth.bed."""
    units = _units(rng)
    probes = pl.concat(_probes(strand, rng) for strand in CONTAINERS)
    _write_genome(folder, units)
    _write_design(folder, probes, rng)
    affinity = 2 ** rng.normal(10, 0.8, probes.height)
    dna, rna = affinity * probes["COUNT"].to_numpy(), affinity * _abundance(probes, units)
    for number in range(1, ARRAYS + 1):
        for name, bound in ((f"RNA{number}", rna + 0.04 * dna), (f"DNA{number}", dna)):
            spots = np.append(bound, np.zeros(CONTROLS))
            signal = spots * rng.uniform(0.7, 1.4) * 2 ** rng.normal(0, 0.35, len(spots))
            _write_pair(folder, name, probes, signal + rng.gamma(16, 4, len(spots)))


def _units(rng: np.random.Generator) -> list[Unit]:
    """Operons and single genes, a fifth of them silent, and RNAs that the annotation lacks."""
    units, start = [], 800
    while start < LENGTH - 10_000:
        strand, other = ("+", "-") if rng.random() < 0.5 else ("-", "+")
        genes, end = [], start + int(rng.integers(20, 120))
        for _ in range(rng.choice([1, 2, 3, 4], p=[0.55, 0.2, 0.15, 0.1])):
            first = end + int(rng.integers(5, 40))
            end = first + 3 * int(rng.integers(120, 450)) - 1
            genes.append((first, end))
        end += int(rng.integers(30, 120))
        level = 2 ** rng.uniform(-1.5, 3) if rng.random() > 0.2 else 0
        units.append(Unit(strand, start, end, level, tuple(genes)))
        gap = int(rng.integers(200, 1500))
        if rng.random() < 0.08:
            units.append(Unit(other, genes[0][0] + 30, genes[0][1] - 30, 2 ** rng.uniform(0, 2)))
        if gap > 1100 and rng.random() < 0.4:
            size = int(rng.integers(150, 500))
            units.append(Unit(other, end + 300, end + 300 + size, 2 ** rng.uniform(0, 2)))
        start = end + gap
    return units


def _probes(strand: str, rng: np.random.Generator) -> pl.DataFrame:
    steps = rng.choice(SPACINGS[0], LENGTH // min(SPACINGS[0]), p=SPACINGS[1])
    starts = np.cumsum(steps)
    starts = starts[starts <= LENGTH - PROBE_LENGTH]
    container = CONTAINERS[strand]
    return pl.DataFrame(
        {
            "PROBE_ID": [f"CHR{container}P{start:08}" for start in starts],
            "SEQ_ID": f"CHR_{container}",
            "CHROMOSOME": SEQUENCE,
            "POSITION": starts,
            "COUNT": np.where(rng.random(len(starts)) < 0.01, 2, 1),
            "LENGTH": PROBE_LENGTH,
            "CONTAINER": container,
        }
    )


def _abundance(probes: pl.DataFrame, units: list[Unit]) -> np.ndarray:
    """A probe binds a transcript of its strand by the share of its bases that lie within it."""
    starts, containers = probes["POSITION"].to_numpy(), probes["CONTAINER"]
    on_strand = {strand: (containers == name).to_numpy() for strand, name in CONTAINERS.items()}
    abundance = np.zeros(probes.height)
    for unit in units:
        shared = np.minimum(starts + PROBE_LENGTH, unit.end + 1) - np.maximum(starts, unit.start)
        abundance += on_strand[unit.strand] * unit.level * shared.clip(0) / PROBE_LENGTH
    return abundance


def _write_genome(folder: Path, units: list[Unit]) -> None:
    genes = [(unit.strand, *gene) for unit in units for gene in unit.genes]
    lines = [
        "##gff-version 3",
        f"##sequence-region {SEQUENCE} 1 {LENGTH}",
        f"{SEQUENCE}\tsimulated\tregion\t1\t{LENGTH}\t.\t+\t.\tID={SEQUENCE};Is_circular=true",
        *(
            f"{SEQUENCE}\tsimulated\tCDS\t{start}\t{end}\t.\t{strand}\t0\tID=SIM_{number:04}"
            for number, (strand, start, end) in enumerate(genes, 1)
        ),
    ]
    (folder / "genes.gff3").write_text("\n".join([*lines, ""]))
    truth = (
        f"{SEQUENCE}\t{unit.start - 1}\t{unit.end}\tunit{number}\t0\t{unit.strand}\n"
        for number, unit in enumerate(units, 1)
        if unit.level
    )
    (folder / "truth.bed").write_text("".join(truth))


def _write_design(folder: Path, probes: pl.DataFrame, rng: np.random.Generator) -> None:
    probes.drop("CONTAINER").write_csv(folder / "design.pos", separator="\t")
    bases = rng.choice(np.frombuffer(b"ACGT", np.uint8), (probes.height, PROBE_LENGTH))
    oligos = pl.Series("PROBE_SEQUENCE", [row.tobytes().decode() for row in bases])
    ndf = probes.select("CONTAINER", "SEQ_ID", oligos, "PROBE_ID", "POSITION")
    ndf.write_csv(folder / "design.ndf", separator="\t")


def _write_pair(folder: Path, name: str, probes: pl.DataFrame, signal: np.ndarray) -> None:
    """The design's spots, then random-sequence controls."""
    controls = pl.DataFrame({"PROBE_ID": [f"RANDOM{number:05}" for number in range(CONTROLS)]})
    spots = pl.concat([probes, controls], how="diagonal").select(
        IMAGE_ID=pl.lit(name),
        GENE_EXPR_OPTION=pl.col("CONTAINER").fill_null("RANDOM"),
        SEQ_ID=pl.col("SEQ_ID").fill_null("RANDOM"),
        PROBE_ID="PROBE_ID",
        POSITION=pl.col("POSITION").fill_null(0),
        PM=pl.Series(signal.clip(max=65535)),
        MM=pl.lit(0),
    )
    title = "# software=simulated\tdesignfile=design.ndf\n"
    (folder / f"{name}.pair").write_text(title + spots.write_csv(separator="\t", float_precision=2))
