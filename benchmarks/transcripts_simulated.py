"""Simulated probe tracks with an imperfect annotation, and the peers that label them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import ruptures
from hmmlearn.hmm import GaussianHMM

from microprint.models.transcripts.states import Profile
from microprint.transforms.tracks.intergenic import intergenic
from microprint.transforms.tracks.svr import smooth

BANDWIDTH = 48.0  # the default at this probe spacing
ANNOTATED, FALSE_GENES = 0.85, 0.1
PENALTIES = (4, 8, 16)


@dataclass(frozen=True)
class Track:
    """One strand. `level` is each probe's true mean, in SDs of the noise; `genes` are in bases."""

    position: np.ndarray
    level: np.ndarray
    signal: np.ndarray
    genes: np.ndarray

    def profile(self) -> Profile:
        axis, size = self.position, len(self.position)
        return Profile(
            axis,
            self.signal,
            smooth(axis, self.signal, BANDWIDTH),
            chains=np.array([[0, size]]),
            genes=np.searchsorted(axis, self.genes),
            intergenic=intergenic(axis, self.genes),
            usable=np.ones(size, bool),
        )


def simulate(probes: int, snr: tuple[float, float], size: int, seed: int) -> Track:
    """Segments of `size` probes at levels drawn from `snr`, with gaps of 20 to 200 probes.

    The annotation lacks 15% of them, misplaces their ends by up to 50 bases, and adds a silent
    gene for about one in ten.
    """
    random = np.random.default_rng(seed)
    position = np.cumsum(random.integers(4, 21, probes)) + 100
    gaps = random.integers(20, 200, probes // size)
    starts = np.cumsum(gaps + size) - size
    gaps, starts = gaps[starts + size < probes], starts[starts + size < probes]
    level = np.zeros(probes)
    level[starts[:, None] + np.arange(size)] = random.uniform(*snr, (len(starts), 1))
    false = (
        np.minimum(gaps // 2, size)[:, None] * np.array([-0.5, 0.5]) + (starts - gaps / 2)[:, None]
    )
    spans = np.vstack(
        [
            np.column_stack([starts, starts + size - 1])[random.random(len(starts)) < ANNOTATED],
            false.astype(int)[random.random(len(starts)) < FALSE_GENES],
        ]
    )
    genes = position[spans] + random.integers(-20, 50, spans.shape) * np.array([1, -1])
    genes = genes[genes[:, 1] - genes[:, 0] > 20]
    return Track(
        position, level, level + random.normal(size=probes), genes[np.argsort(genes[:, 0])]
    )


def hmm(track: Track, states: int) -> np.ndarray:
    """Label by hmmlearn's Viterbi path, from a start that favours long segments."""
    model = GaussianHMM(states, n_iter=30, init_params="c", implementation="scaling")
    model.startprob_ = np.full(states, 1 / states)
    model.transmat_ = 0.95 * np.eye(states) + 0.05 / states
    local = np.convolve(track.signal, np.ones(9) / 9, "same")
    model.means_ = np.linspace(*np.quantile(local, [0.2, 0.97]), states)[:, None]
    column = track.signal[:, None]
    means = model.fit(column).means_[model.predict(column), 0]
    return means > (model.means_.mean() if states == 2 else _cutoff(track))


def segmentation(track: Track, penalty: float) -> np.ndarray:
    """Label ruptures' least-squares segments by their means."""
    finder = ruptures.KernelCPD("linear", min_size=4).fit(track.signal)
    edges = np.array([0, *finder.predict(pen=penalty)])
    means = np.add.reduceat(track.signal, edges[:-1]) / np.diff(edges)
    return np.repeat(means > _cutoff(track), np.diff(edges))


def write_arrays(folder: Path, probes: int) -> tuple[Path, Path]:
    """Write both strands as 3 RNA and 3 DNA arrays, and their annotation."""
    random = np.random.default_rng(0)
    tables, lines = [], ["##gff-version 3"]
    for seed, strand in enumerate("+-"):
        track = simulate(probes // 2, (1, 6), 100, seed)
        dna = 2 ** random.normal(10, 0.8, probes // 2)
        bound = {"RNA": 0.05 * dna * 2**track.level, "DNA": dna}
        arrays = {
            f"{role}{number}": each * 2 ** random.normal(0, 0.4, len(dna))
            + random.gamma(16, 4, len(dna))
            for role, each in bound.items()
            for number in (1, 2, 3)
        }
        tables.append(
            pl.DataFrame({"chr": "c", "position": track.position, "strand": strand, **arrays})
        )
        lines += [
            f"c\tsimulated\tgene\t{a}\t{b}\t.\t{strand}\t.\tID=g{strand}{a}" for a, b in track.genes
        ]
    table, genes = folder / "probes.tsv", folder / "genes.gff3"
    pl.concat(tables).write_csv(table, separator="\t", float_precision=1)
    genes.write_text("\n".join([*lines, ""]))
    return table, genes


def _cutoff(track: Track) -> float:
    """Half the lowest true level: peers with several levels are told it, and we are not."""
    return track.level[track.level > 0].min() / 2
