"""Simulated RNA-seq of a compact bacterial genome, read by read, and a tally of calls on it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from microprint.transforms.tracks import spans

LENGTH = 1_000_000
SILENT_SHARE, ANTISENSE_SHARE = 0.2, 0.06
STRAND_WORDS = {"+": "plus", "-": "minus", ".": "unstranded"}
FRAGMENT = (80, 200)  # bases
BIAS_SD, BIAS_BASES = 0.4, 150  # natural log, of a bias that changes about this often


@dataclass(frozen=True)
class Unit:
    """A transcript with a 0-based, half-open span. A `level` of 1 is the usual one; 0 is silent."""

    strand: str
    start: int
    end: int
    level: float
    genes: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Library:
    """`depth` is that of the usual transcript, and `dna` the background's share of it."""

    depth: float = 60
    dna: float = 0.01
    leak: float = 0.0
    keeps_ends: bool = False
    stranded: bool = True


def genome(seed: int) -> list[Unit]:
    """Return operons whose untranslated regions may overlap, and RNAs antisense to some."""
    random = np.random.default_rng(seed)
    units, at, strand = [], 1000, "+"
    while at < LENGTH - 30_000:
        before, strand = strand, strand if random.random() < 0.55 else "+-"[strand == "+"]
        utrs = random.lognormal(np.log([45, 55]), 0.6).astype(int)[:: 1 if strand == "+" else -1]
        start = at + int(random.exponential(90)) - (0 if strand == before else 60)
        genes, at = [], start + utrs[0]
        for _ in range(min(random.geometric(0.45), 10)):
            first = at + (int(random.lognormal(3, 1)) - 10 if genes else 0)
            at = first + int(np.clip(random.lognormal(6.6, 0.6), 150, 2500))
            genes.append((first, at))
        at += utrs[1]
        level = random.lognormal(0, 1.5) * (random.random() > SILENT_SHARE)
        units.append(Unit(strand, start, at, level, tuple(genes)))
        if random.random() < ANTISENSE_SHARE and genes[0][1] - genes[0][0] > 600:
            first = genes[0][0] + 100
            units.append(Unit("+-"[strand == "+"], first, first + 400, random.lognormal(0, 1)))
    return units


def coverage(units: list[Unit], library: Library, seed: int) -> dict[str, np.ndarray]:
    """Return each strand's depth, or under "." that of both."""
    random = np.random.default_rng(seed)
    knots = np.arange(0, LENGTH, BIAS_BASES)
    bias, leakiness = (
        np.exp(np.interp(np.arange(LENGTH), knots, random.normal(0, BIAS_SD, len(knots))))
        for _ in range(2)
    )
    changes = {strand: np.zeros(LENGTH + 1, int) for strand in "+-"}
    for unit in [*units, *(Unit(strand, 0, LENGTH, library.dna) for strand in "+-")]:
        places = np.arange(unit.start - FRAGMENT[1], unit.end)
        rate = library.depth * unit.level / np.mean(FRAGMENT) * bias[places]
        starts = np.repeat(places, random.poisson(rate * random.gamma(1, 1, len(places))))
        whole = np.column_stack([starts, starts + random.integers(*FRAGMENT, len(starts))])
        reads = whole.clip(unit.start, unit.end)
        if not library.keeps_ends:  # size selection loses most of what an end cut short
            reads = reads[np.diff(reads)[:, 0] >= FRAGMENT[0]]
        leak = library.leak * leakiness[reads[:, 0].clip(max=LENGTH - 1)]
        leaked = random.random(len(reads)) < leak / (1 + leak)
        for strand, depth in changes.items():
            here = reads[leaked != (strand == unit.strand)]
            np.add.at(depth, here[:, 0], 1)
            np.add.at(depth, here[:, 1], -1)
    depths = {strand: depth.cumsum()[:-1] for strand, depth in changes.items()}
    return depths if library.stranded else {".": depths["+"] + depths["-"]}


def write(folder: Path, units: list[Unit], depths: dict[str, np.ndarray]) -> list[Path]:
    """Write the annotation and then a bedGraph file for each strand, and return their paths."""
    genes = [(unit.strand, *gene) for unit in units for gene in unit.genes]
    lines = (
        f"chr\tsimulated\tCDS\t{a + 1}\t{b}\t.\t{strand}\t0\tID=g{a}\n" for strand, a, b in genes
    )
    paths = [folder / "genes.gff3"]
    paths[0].write_text(f"##gff-version 3\n##sequence-region chr 1 {LENGTH}\n{''.join(lines)}")
    for strand, depth in depths.items():
        starts = np.flatnonzero(np.diff(depth, prepend=-1))
        rows = {"chr": "chr", "start": starts, "end": [*starts[1:], LENGTH], "depth": depth[starts]}
        paths.append(folder / f"rna_{STRAND_WORDS[strand]}.bedgraph")
        pl.DataFrame(rows).write_csv(paths[-1], separator="\t", include_header=False)
    return paths


def tally(units: list[Unit], bed: Path) -> Counter[str]:
    """Count the genes and antisense RNAs, those that the calls in `bed` hold, and false calls."""
    rows = [line.split("\t") for line in bed.read_text().splitlines() if line.count("\t") >= 5]
    calls = _spans((row[5], int(row[1]), int(row[2])) for row in rows)
    kinds = {
        "expressed": _spans((u.strand, *gene) for u in units if u.level for gene in u.genes),
        "silent": _spans((u.strand, *gene) for u in units if not u.level for gene in u.genes),
        "antisense": _spans((u.strand, u.start, u.end) for u in units if not u.genes),
    }
    counts = Counter()
    for kind, true in kinds.items():
        row, _, shared = spans.overlaps(true, calls)
        counts[kind] = len(true)
        counts[f"{kind} called"] = len(set(row[2 * shared >= spans.lengths(true)[row]]))
    transcribed = _spans((u.strand, u.start, u.end) for u in units if u.level)
    counts["false calls"] = len(calls) - len(set(spans.overlaps(calls, transcribed)[0]))
    return counts


def _spans(rows: Iterable[tuple[str, int, int]]) -> np.ndarray:
    """Lay the minus strand after the plus strand."""
    return np.array([np.add(span, LENGTH * (strand == "-")) for strand, *span in rows])
