import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microprint.transforms.profiles import binning, noise


@settings(max_examples=60)
@given(st.lists(st.floats(1, 60), min_size=1, max_size=80), st.sampled_from([0.05, 0.3, 1, 2, 5]))
def test_every_size_gets_one_bin_no_wider_than_the_cap(sizes, width):
    sizes = np.array(sizes)
    for bins in (binning.clustered(sizes, width), binning.rounded(sizes, width)):
        assert (bins.low[1:] >= bins.high[:-1]).all()
        assert (bins.high - bins.low <= width + 1e-8).all()
        assert set(bins.locate(sizes)) == set(range(len(bins.low)))


@pytest.mark.parametrize("samples", [10, 300])
def test_clustering_keeps_drifting_fragments_whole_and_neighbours_apart(samples):
    true = np.array([100.5, 101.5, 102.5, 150.5, 153.0])
    sizes = true + np.random.default_rng(0).normal(0, 0.12, (samples, len(true)))
    located = binning.clustered(sizes.ravel(), 2).locate(sizes)
    assert (located == np.arange(len(true))).all()
    assert len(binning.rounded(sizes.ravel(), 1).low) > len(true)


def test_the_best_window_is_the_one_that_correlates_samples_best():
    rng = np.random.default_rng(1)
    sizes = (rng.uniform(100, 140, 12) + rng.normal(0, 0.3, (6, 12))).ravel()
    samples, shares = np.repeat(np.arange(6), 12), rng.dirichlet(np.ones(12), 6).ravel()

    def mean_correlation(offset):
        _, column = np.unique(np.floor((sizes - offset) / 2), return_inverse=True)
        matrix = np.zeros((6, column.max() + 1))
        np.add.at(matrix, (samples, column), shares)
        return np.corrcoef(matrix)[np.triu_indices(6, 1)].mean()

    best = max(np.arange(0, 2, 0.1), key=mean_correlation)
    bins = binning.best_windows(sizes, samples, shares, width=2, shift=0.1)
    assert bins.low[0] % 2 == pytest.approx(best)


def test_abdos_filter_matches_a_loop_over_profiles():
    rng = np.random.default_rng(2)
    heights = rng.lognormal(0, 2, (5, 200))
    expected = []
    for profile in heights:
        real = np.zeros(len(profile), bool)
        while (new := ~real & (profile > 3 * np.sqrt(np.mean(profile[~real] ** 2)))).any():
            real |= new
        expected += profile[real].tolist()
    peaks = pl.DataFrame({"row": np.repeat(np.arange(5), 200), "signal": heights.ravel()})
    assert noise.above_noise(peaks, 3)["signal"].to_list() == expected != []
