"""Simulated input files of any size, under the names that `peers/` expects."""

from pathlib import Path

import numpy as np
import polars as pl

from microprint.cli.demo.fingerprints import hybridize

REPLICATES, SOILS, DYES = 3, 4, "BGYP"
ISOLATES, ARRAYS_EACH = 25, 9
PROBES, CONTROLS = 27, 65
LIBRARIES, BASES_A_ROW = 6, 4


def _names(prefix: str, numbers: np.ndarray) -> pl.Series:
    return prefix + pl.Series(numbers).cast(pl.String).str.zfill(6)


def profiles(folder: Path, plots: int, fragments: int = 18) -> None:
    """peaks.txt, as GeneMapper exports triplicates of plots in four dyes; and samples.csv."""
    rng, plot = np.random.default_rng(plots), np.arange(plots).repeat(REPLICATES)
    samples = _names("s", np.arange(len(plot)))
    described = {"plot": _names("p", plot), "soil": _names("soil", plot % SOILS)}
    pl.DataFrame({"sample": samples, **described}).write_csv(folder / "samples.csv")

    width = len(DYES) * fragments
    sizes = 60 + rng.integers(2, 6, (len(DYES), fragments)).cumsum(axis=1) + rng.random()
    logs = rng.normal(6.5, 0.9, width) + rng.normal(0, 0.3, (SOILS, width))[plot % SOILS]
    logs += rng.normal(0, 0.75, (plots, width))[plot] + rng.normal(0, 0.15, logs.shape)
    drift = rng.normal(0, 0.15, (len(plot), 1)) + rng.normal(0, 0.08, logs.shape)
    peaks = pl.Series([f"{dye},{n + 1}" for dye in DYES for n in range(fragments)])
    heights = np.exp(logs).clip(50, 30_000).astype(np.int32).ravel()
    table = {
        "Dye/Sample Peak": peaks.gather(np.tile(np.arange(width), len(plot))),
        "Sample File Name": samples.gather(np.arange(len(plot)).repeat(width)),
        "Size": (sizes.ravel() + drift).ravel(),
        "Height": heights,
        "Area": heights * 8,
    }
    pl.DataFrame(table).write_csv(folder / "peaks.txt", separator="\t", float_precision=2)


def arrays(folder: Path, probes: int) -> None:
    """matrix.csv, with a column for each array of near-identical isolates; and samples.csv."""
    rng, isolate = np.random.default_rng(probes), np.arange(ISOLATES).repeat(ARRAYS_EACH)
    samples, amounts = _names("a", np.arange(len(isolate))), rng.integers(150, 600, ISOLATES)
    described = {"isolate": _names("i", isolate), "dna_ng": amounts[isolate]}
    pl.DataFrame({"sample": samples, **described}).write_csv(folder / "samples.csv")

    logs = rng.normal(10, 1.2, (probes, 1)) + rng.normal(0, 0.3, (probes, len(isolate)))
    variable = 2 * int(probes**0.5)  # so that the task stays about as hard
    logs[:variable] += 0.7 * (rng.random((variable, ISOLATES)) < 0.3)[:, isolate]
    values = pl.DataFrame(np.exp2(logs * rng.uniform(0.95, 1.05, len(isolate))), list(samples))
    values.insert_column(0, _names("p", np.arange(probes)).alias("probe"))
    values.write_csv(folder / "matrix.csv", float_precision=1)


def clones(folder: Path, count: int) -> None:
    """matrix.csv of clones × probes, controls.csv, probes.csv and references.fasta."""
    rng = np.random.default_rng(count)
    taxa = (rng.random((count // 10, PROBES)) < 0.4).astype(np.int8)
    truth, probes = taxa[rng.integers(len(taxa), size=count)], list(_names("p", np.arange(PROBES)))
    names = pl.DataFrame({"clone": _names("c", np.arange(count))})
    for name, values in (("matrix", hybridize(truth, rng)), ("controls", truth[:CONTROLS])):
        matrix = pl.DataFrame(values, probes, orient="row")
        names.head(len(values)).hstack(matrix).write_csv(folder / f"{name}.csv")

    def dna(records: int, bases: int) -> list[str]:
        codes = rng.choice(np.frombuffer(b"ACGT", np.uint8), (records, bases))
        return [row.tobytes().decode() for row in codes]

    pl.DataFrame({"probe": probes, "sequence": dna(PROBES, 10)}).write_csv(folder / "probes.csv")
    records = (
        f">ref{n} k__Bacteria; f__Family{n % 50}; g__Genus{n % 400}\n{gene}\n"
        for n, gene in enumerate(dna(len(taxa), 1500))
    )
    (folder / "references.fasta").write_text("".join(records))


def coverage(folder: Path, rows: int) -> None:
    """About that many bedGraph rows, in both strands of six RNA-seq libraries; and genes.gff3."""
    rng, each = np.random.default_rng(rows), rows // (2 * LIBRARIES)
    length = each * BASES_A_ROW
    edges = rng.integers([200, 600], [900, 2400], (length // 2200, 2)).cumsum()
    genes = edges[: 2 * np.count_nonzero(edges[1::2] < length)].reshape(-1, 2)
    strands = rng.choice(["+", "-"], len(genes))
    lines = (
        f"chr\tsimulated\tCDS\t{start + 50}\t{end - 50}\t.\t{strand}\t0\tID=g{start}\n"
        for (start, end), strand in zip(genes, strands, strict=True)
    )
    (folder / "genes.gff3").write_text("##gff-version 3\n" + "".join(lines))
    levels = rng.lognormal(3.5, 1.2, len(genes))
    for strand, word in (("+", "plus"), ("-", "minus")):
        depth = np.full(genes.size + 1, 0.3)
        depth[1::2] += levels * (strands == strand)
        for library in range(LIBRARIES):
            ends = rng.integers(1, 2 * BASES_A_ROW, each).cumsum()
            values = 1 + rng.poisson(depth[np.searchsorted(genes.ravel(), ends)])
            track = {"chr": "chr", "start": np.append(0, ends[:-1]), "end": ends, "value": values}
            path = folder / f"rna{library}_{word}.bedgraph"
            pl.DataFrame(track).write_csv(path, separator="\t", include_header=False)
