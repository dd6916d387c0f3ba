from dataclasses import replace

import numpy as np
import pytest

from microprint.models.transcripts import steps, units, weak
from microprint.models.transcripts.cells import Cells
from microprint.models.transcripts.leakage import Leakage
from microprint.models.transcripts.states import Profile
from microprint.models.transcripts.survey import Survey

SIZE = 40_000
CHAIN = np.array([[0, SIZE]])


def noise():
    return np.random.default_rng(0).normal(0, 0.2, SIZE)


def test_a_step_is_found_at_its_cell_and_not_on_its_shoulders():
    found = steps.calibrate(
        noise() + 4.0 * (np.arange(SIZE) >= 3000), np.array([[0, 2900]]), (3, 27)
    )
    assert found.peaks(steps.RISE, CHAIN, CHAIN, 3).cell.tolist() == [3000]
    assert found.peaks(steps.FALL, CHAIN, CHAIN, 3).best().tolist() == [steps.NOWHERE]


def test_genes_that_run_backwards_are_parted_as_their_mirror_image_is():
    """A promoter 50 bases inside a gene starts its neighbour. A slight fall there ends nothing."""
    genes = np.array([[1000, 9000], [9040, 18_000], [18_100, 30_000]])
    signal = noise()
    for first, last, level in ((950, 8950, 4), (8950, 18_050, 8), (18_050, 30_050, 7.75)):
        signal[first:last] += level
    stretch = np.array([[950, 30_050]])
    cells = Cells(signal, stretch, CHAIN, genes, np.ones(3, bool), per_probe=10)
    mirrored = replace(
        cells,
        signal=signal[::-1].copy(),
        stretches=SIZE - np.flip(stretch),
        genes=SIZE - np.flip(genes),
        forward=np.zeros(3, bool),
    )
    found = units.find(cells)[0]
    assert found[:, 0].tolist() == [950, 8950]
    assert (SIZE - np.flip(units.find(mirrored)[0])).tolist() == found.tolist()


@pytest.mark.parametrize(("dip", "start"), [(0.0, 9020), (0.5, 9080)])
def test_a_start_after_a_terminator_moves_to_a_slight_rise(dip, start):
    genes = np.array([[1000, 9000], [9100, 18_000]])
    signal = np.repeat(np.random.default_rng(0).normal(0, 0.15, SIZE // 10), 10)
    signal[8900:9200] = 0
    for first, last, level in ((950, 9020, 9), (9020, 9080, 5 - dip), (9080, 18_050, 5)):
        signal[first:last] += level
    cells = Cells(signal, np.array([[950, 18_050]]), CHAIN, genes, np.ones(2, bool), per_probe=10)
    assert units.find(cells)[0].ravel() == pytest.approx([950, 9020, start, 18_050], abs=5)


@pytest.mark.parametrize(("fold", "expected"), [(1, 0), (2, 0), (4, 20)])
def test_faint_genes_must_stand_out_by_more_than_base_composition_explains(fold, expected):
    genes = np.arange(0, SIZE, 400)[:, None] + [100, 300]
    depth, nowhere = np.full(SIZE, 5), np.zeros(SIZE, bool)
    for first, last in genes[:20]:
        depth[first:last] *= fold
    signal = np.log2(1 + np.random.default_rng(0).poisson(depth))
    profile = Profile(np.arange(SIZE), signal, signal, CHAIN, genes, ~nowhere, ~nowhere)
    survey = Survey(profile, np.arange(SIZE), 1, 4, Leakage(0, signal, signal), nowhere)
    assert weak.faint_genes(survey, nowhere, np.arange(100)).tolist() == genes[:expected].tolist()
