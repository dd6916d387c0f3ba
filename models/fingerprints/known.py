"""Loads a dataset's intensities, and what is known of its clones: truth and taxonomy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...warehouse.clone_names import align, match_names, require_names
from ...warehouse.clones import CONTROLS, PROBES, SEQUENCES
from ...warehouse.datasets import data_runs
from ...warehouse.matrices import load_measurements, pivot
from ...warehouse.messages import UserError, count, note, some
from ...warehouse.queries import sql_file
from ...warehouse.readers.matrix import Matrix
from ...warehouse.readers.taxonomy import Lineage
from ...warehouse.store import Run, Warehouse
from .codes import N, from_floats

_LARGEST_LOG = 64
_ODDLY_NEGATIVE = 0.25  # share of the positive controls' spots

_CURRENT_PROBES = (
    "SELECT name, arg_max(sequence, run_order) FROM probe_sequences JOIN runs USING (run)"
    " GROUP BY name ORDER BY name"
)


@dataclass(frozen=True)
class Experiment:
    """Clones by name, probes as in the file, and clones × probes of both arrays."""

    clones: list[str]
    probes: list[str]
    intensities: np.ndarray  # linear; NaN where a spot is missing
    truth: np.ndarray  # N but for the controls' measured spots

    def by_probe_name(self) -> "Experiment":
        """The same with the probes sorted, as the tie rule of trees wants them."""
        order = sorted(range(len(self.probes)), key=self.probes.__getitem__)
        columns = self.intensities[:, order], self.truth[:, order]
        return Experiment(self.clones, sorted(self.probes), *columns)


@dataclass(frozen=True)
class KnownSequences:
    """Sequences by name. `clone` maps the place of each control among them to that of its clone."""

    names: list[str]
    lineages: list[Lineage]
    fingerprints: np.ndarray
    clone: dict[int, int]


def experiment_runs(warehouse: Warehouse, dataset: str) -> list[Run]:
    """The ingests that calls are made from."""
    runs = data_runs(warehouse, dataset, "ingest-intensities")
    return runs + warehouse.runs(dataset, CONTROLS, SEQUENCES, PROBES)


def load_experiment(warehouse: Warehouse, runs: Sequence[Run]) -> Experiment:
    """Truth comes from the controls' sequences, except where a 0/1 matrix states it."""
    clones, probes, intensities = _intensities(warehouse, runs)
    truth = np.full(intensities.shape, N, np.int8)
    if known := load_sequences(warehouse, runs, clones, probes, controls_only=True):
        truth[list(known.clone.values())] = known.fingerprints[list(known.clone)]
    stated = np.full_like(truth, N)
    for run in (run for run in runs if run.kind == CONTROLS):
        overlay(stated, _controls(warehouse, run), clones, probes, f"Run {run.name}")
    if conflicts := int(((stated != truth) & (stated != N) & (truth != N)).sum()):
        note(f"The 0/1 matrix overrules the sequences in {count(conflicts, 'cell')}.")
    truth = np.where(stated == N, truth, stated)
    truth[np.isnan(intensities)] = N
    if (truth == N).all():
        raise UserError(
            f"The dataset {runs[0].dataset!r} has no controls. Add a 0/1 matrix with `ingest "
            "controls`; or use `ingest probes`, and `ingest sequences` with the clones' names."
        )
    if (intensities[truth == 1] < 0).sum() > _ODDLY_NEGATIVE * (truth == 1).sum():
        note(
            "Many positive controls have negative intensities, which count as 0. If these are "
            "logarithms, ingest them again with --scale log."
        )
    return Experiment(clones, probes, intensities, truth)


def overlay(
    truth: np.ndarray, matrix: Matrix, clones: list[str], probes: list[str], source: str
) -> None:
    """Write a 0/1 matrix into its rows and columns of `truth`, which is clones × probes."""
    rows, columns = align(matrix, clones, probes, source)
    cells = from_floats(matrix.values[np.ix_(list(rows), list(columns))])
    truth[np.ix_(list(rows.values()), list(columns.values()))] = cells


def load_sequences(
    warehouse: Warehouse,
    runs: Sequence[Run],
    clones: list[str],
    probes: list[str],
    *,
    controls_only: bool = False,
) -> KnownSequences | None:
    """Compute known sequences' fingerprints; a probe with no sequence is N. None if none can be."""
    if not any(run.kind == SEQUENCES for run in runs):
        return None
    oligos = dict(warehouse.rows(_CURRENT_PROBES, runs))
    if not oligos:
        note("The sequences are not used: they need the probes' sequences, from `ingest probes`.")
        return None
    columns = require_names(list(oligos), probes, "probe", "The probe sequences")
    if bare := [probe for j, probe in enumerate(probes) if j not in columns.values()]:
        note(f"With no sequence, and so N in computed fingerprints: the probe {some(bare)}.")
    rows = warehouse.rows(sql_file(__file__, "current_sequences"), runs)
    clone = match_names([name for name, _, _ in rows], clones)
    if controls_only:
        rows, clone = [rows[i] for i in clone], dict(enumerate(clone.values()))
    if not rows:
        return None

    from .probe_matching import match_probes  # calls from a 0/1 matrix need no numba

    names, sequences, lineages = zip(*rows, strict=True)
    fingerprints = np.full((len(names), len(probes)), N, np.int8)
    patterns = list(oligos.values())
    fingerprints[:, list(columns.values())] = match_probes(
        sequences, [patterns[i] for i in columns]
    )
    return KnownSequences(list(names), [tuple(x or ()) for x in lineages], fingerprints, clone)


def _intensities(
    warehouse: Warehouse, runs: Sequence[Run]
) -> tuple[list[str], list[str], np.ndarray]:
    matrix = load_measurements(warehouse, runs)
    if not matrix.samples:
        raise UserError("Calls need a clone × probe matrix, but this dataset holds scanner files.")
    if len(set(matrix.features)) < len(matrix.features):
        raise UserError(
            f"The markers {some(dict.fromkeys(matrix.markers))} share probe names. "
            "Give each probe its own name, or put the markers in separate datasets."
        )
    logged = "SELECT marker, list(sample) FROM arrays WHERE scale = 'log' GROUP BY marker"
    for marker, samples in warehouse.rows(logged, runs):
        cells = np.ix_(np.isin(matrix.samples, samples), np.isin(matrix.markers, [marker]))
        if (matrix.values[cells] > _LARGEST_LOG).any():
            raise UserError("These intensities are no logarithms. Ingest them with --scale linear.")
        matrix.values[cells] = 2 ** matrix.values[cells]
    return matrix.samples, matrix.features, matrix.values


def _controls(warehouse: Warehouse, run: Run) -> Matrix:
    rows, columns = (
        warehouse.frame(f"SELECT DISTINCT {axis} FROM controls ORDER BY 1", [run])
        for axis in ("sample", "probe")
    )
    cells = "SELECT sample, probe, truth AS value FROM controls"
    values = pivot(warehouse, cells, [run], rows=rows, columns=columns, absent=np.nan)
    return Matrix(rows["sample"].to_list(), columns["probe"].to_list(), values, pl.DataFrame())
