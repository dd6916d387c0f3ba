"""Simulated OFRG in the paper's design: 1,464 clones × 27 probes, with 65 sequenced controls."""

from pathlib import Path

import numpy as np
import polars as pl

TITLE = "Clone fingerprints"
COMMANDS = (
    "ingest intensities ofrg fingerprints/intensities.csv --samples-in rows --scale linear",
    "ingest samples ofrg fingerprints/libraries.csv",
    "ingest probes ofrg fingerprints/probes.csv",
    "ingest sequences ofrg fingerprints/sequences.fasta",
    "compare-calls ofrg --truth fingerprints/truth.csv --name ofrg-methods",
    "call ofrg --name ofrg-calls",
    "cluster ofrg-calls --name ofrg-tree",
)
QUERIES = (
    "SELECT family, count(*) AS clones FROM identifications WHERE run = 'ofrg-tree'"
    " GROUP BY family ORDER BY clones DESC",
)

CLONES, PROBES, CONTROLS = 1464, 27, 65
PROBE_BASES = 10
# Each rank's taxa within one above, and the share of probe sites in which they differ from it.
RANKS = {"Phylum": (4, 0.5), "Family": (3, 0.2), "Genus": (3, 0.1), "Species": (2, 0.04)}


def simulate(folder: Path, rng: np.random.Generator) -> None:
    lineages, sites = _species(rng)
    oligos = [_dna(rng, PROBE_BASES) for _ in range(PROBES)]
    probes = [f"probe{j + 1:02}" for j in range(PROBES)]
    clones = [f"clone{i + 1:04}" for i in range(CLONES)]
    library = np.arange(CLONES) % 2
    abundance = rng.lognormal(0, 0.8, len(sites)) * rng.lognormal(0, 0.7, (2, len(sites)))
    species = [rng.choice(len(sites), p=abundance[k] / abundance[k].sum()) for k in library]
    controls = np.sort(rng.choice(CLONES, CONTROLS, replace=False))

    def write_matrix(name: str, values: np.ndarray, rows: np.ndarray | slice) -> None:
        matrix = pl.DataFrame(values, probes, orient="row")
        pl.DataFrame({"clone": clones}).hstack(matrix)[rows].write_csv(folder / name)

    truth = sites[species].astype(np.int8)
    write_matrix("intensities.csv", hybridize(truth, rng), slice(None))
    write_matrix("truth.csv", truth, slice(None))
    write_matrix("controls.csv", truth, controls)
    soils = {"clone": clones, "library": np.take(["untreated", "fumigated"], library)}
    pl.DataFrame(soils).write_csv(folder / "libraries.csv")
    pl.DataFrame({"probe": probes, "sequence": oligos}).write_csv(folder / "probes.csv")

    genes = [_gene(rng, oligos, row) for row in sites]
    records = [f">{clones[i]}\n{genes[species[i]]}\n" for i in controls]
    records += [f">ref{k + 1:02} {lineages[k]}\n{gene}\n" for k, gene in enumerate(genes)]
    (folder / "sequences.fasta").write_text("".join(records))


def hybridize(truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Background-subtracted intensities for 0/1 fingerprints. Probes and spots vary in strength."""
    clones, probes = truth.shape
    level = rng.normal(4.5, 0.4, probes) + truth * rng.uniform(1.6, 2.6, probes)
    spot = rng.normal(0, 0.25, (clones, 1)) + rng.normal(0, 0.4, truth.shape)
    return (np.exp(level + spot) + rng.normal(0, 25, truth.shape)).round(1)


def _species(rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    """Made-up lineages, and which probe sites each has."""
    lineages, sites = ["k__Bacteria"], np.zeros((1, PROBES), bool)
    for rank, (taxa, change) in RANKS.items():
        sites = np.repeat(sites, taxa, axis=0)
        sites ^= rng.random(sites.shape) < change
        lineages = [
            f"{lineages[k // taxa]}; {rank[0].lower()}__{rank} {k + 1}" for k in range(len(sites))
        ]
    return lineages, sites


def _gene(rng: np.random.Generator, oligos: list[str], sites: np.ndarray) -> str:
    """Random DNA with the sites that a species has, and none of the others by chance."""
    reverse = [oligo[::-1].translate(str.maketrans("ACGT", "TGCA")) for oligo in oligos]
    while True:
        parts = (
            oligo if has else _dna(rng, PROBE_BASES)
            for oligo, has in zip(oligos, sites, strict=True)
        )
        gene = "".join(_dna(rng, 12) + part for part in parts)
        if [a in gene or b in gene for a, b in zip(oligos, reverse, strict=True)] == sites.tolist():
            return gene


def _dna(rng: np.random.Generator, length: int) -> str:
    return "".join("ACGT"[base] for base in rng.integers(0, 4, length))
