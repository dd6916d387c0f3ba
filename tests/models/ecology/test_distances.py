import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from microprint.models.ecology.distances import distances, square
from microprint.models.ecology.pcoa import AXES, LANCZOS_FROM, pcoa


@pytest.mark.parametrize(("samples", "density"), [(2, 1), (30, 0.35), (900, 0.1)])
def test_distances_equal_scipys(samples, density):
    rng = np.random.default_rng(samples)
    counts = rng.lognormal(size=(samples, 40)) * (rng.random((samples, 40)) < density)
    counts[:, 7] += ~counts.any(axis=1)
    found = distances(counts)
    roots = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(found["bray_curtis"], pdist(counts, "braycurtis"), atol=1e-12)
    np.testing.assert_allclose(found["jaccard"], pdist(counts > 0, "jaccard"), atol=1e-12)
    np.testing.assert_allclose(found["hellinger"], pdist(roots), atol=1e-10)
    np.testing.assert_array_equal(square(found["jaccard"], samples), squareform(found["jaccard"]))


def test_identical_samples_are_at_zero_and_have_no_axes():
    copies = np.tile(np.random.default_rng(0).random(50), (4, 1))
    for condensed in distances(copies).values():
        assert not condensed.any()
        assert pcoa(square(condensed, 4)).scores.shape == (4, 0)


@pytest.mark.parametrize("samples", [20, LANCZOS_FROM + 20])
@pytest.mark.parametrize("dimensions", [3, 15])
def test_pcoa_of_euclidean_distances_is_pca(samples, dimensions):
    points = np.random.default_rng(1).normal(size=(samples, dimensions))
    left, singular, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    found = pcoa(squareform(pdist(points)))
    np.testing.assert_allclose(found.shares, (singular**2 / (singular**2).sum())[:AXES])
    np.testing.assert_allclose(abs(found.scores), abs(left * singular)[:, :AXES], atol=1e-8)
