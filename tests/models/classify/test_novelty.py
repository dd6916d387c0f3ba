"""Angles and distances from a library, on simulated samples."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from microprint.models.classify.directions import SHRINKAGE, fit_directions
from microprint.models.classify.novelty import Limits, novelty, novelty_limits
from microprint.models.classify.samples import Samples


def arrays(values, classes):
    markers = np.zeros(values.shape[1], int)
    return Samples(values, classes, np.arange(len(values)), markers, abundances=False)


def judged(library, values, limits=None):
    limits, rows = limits or novelty_limits(library, 0), np.arange(len(values))
    return novelty(library, limits, values, np.zeros((len(values), 1)), rows)


@pytest.mark.parametrize("features", [8, 70], ids=["narrow", "wide"])
def test_angles_and_strengths_are_those_of_the_whitened_space(features):
    rng, classes = np.random.default_rng(0), np.arange(30) % 4
    values, new = np.split(rng.normal(size=(36, features)) * rng.uniform(1, 5, features), [30])
    means = np.array([values[classes == own].mean(axis=0) for own in range(4)])
    scatter = (values - means[classes]).T @ (values - means[classes])
    sphere = scatter.trace() / min(values.shape) * np.eye(features)
    whiten = np.linalg.cholesky(np.linalg.inv((1 - SHRINKAGE) * scatter + SHRINKAGE * sphere))
    _, angles, strengths = fit_directions(values, classes).compare(new)
    new, means = ((each - means.mean(axis=0)) @ whiten for each in (new, means))
    cosines = 1 - cdist(new, means, "cosine")
    np.testing.assert_allclose(angles, np.degrees(np.arccos(cosines)), atol=1e-5)
    np.testing.assert_allclose(strengths, new @ means.T / (means**2).sum(axis=1), atol=1e-7)


def test_distances_are_to_the_nearest_library_sample():
    values, new = np.split(np.random.default_rng(0).normal(size=(340, 6)), [40])
    library = arrays(values, np.arange(40) % 2)
    nearest, ratio = judged(library, new, Limits(2.0, *np.full((2, 2), np.inf)))
    np.testing.assert_equal(nearest, cdist(new, values).argmin(axis=1))
    np.testing.assert_allclose(ratio, cdist(new, values).min(axis=1) / 2)


@pytest.mark.parametrize("masked", [0, 0.2])
def test_unseen_classes_are_declined_and_few_of_the_known(masked):
    rng, known, tested = np.random.default_rng(1), np.arange(120) % 10, np.arange(1400) % 14
    means = rng.normal(0, 0.4, (14, 200))
    new = means[tested] + rng.normal(size=(1400, 200))
    new[rng.random(new.shape) < masked] = np.nan
    declined = judged(arrays(means[known] + rng.normal(size=(120, 200)), known), new)[1] > 1
    assert declined[tested < 10].mean() < 0.07
    assert declined[tested >= 10].mean() > 0.6


@pytest.mark.parametrize(("noise", "least", "most"), [(1.2, 0, 0.05), (1.5, 0, 0.08), (3, 1, 1)])
def test_a_noisier_batch_keeps_its_labels_unless_its_runs_failed(noise, least, most):
    rng, known, tested = np.random.default_rng(3), np.arange(48) % 8, np.arange(550) % 11
    means = rng.normal(0, 0.7, (11, 400))
    library = arrays(means[known] + rng.normal(size=(48, 400)), known)
    declined = judged(library, means[tested] + rng.normal(0, noise, (550, 400)))[1] > 1
    assert least <= declined[tested < 8].mean() <= most
    assert declined[tested >= 8].mean() > 0.95


def test_a_wild_type_at_the_centre_of_its_mutants_is_not_declined():
    rng, known = np.random.default_rng(2), np.arange(240) % 40
    means = 8 * np.eye(40, 60)
    means[0] = 0
    library = arrays(means[known] + rng.normal(size=(240, 60)), known)
    assert (judged(library, rng.normal(size=(200, 60)))[1] > 1).mean() < 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", [1, 3, 40])
@pytest.mark.parametrize("library", ["constant", "exact replicates", "mostly masked", "paired"])
def test_degenerate_libraries_give_finite_limits_and_figures(library, features):
    rng, classes = np.random.default_rng(0), np.arange(6) % 3
    values = rng.normal(size=(6, features))
    if library == "mostly masked":
        values[:4] = np.nan
    values = {"constant": np.ones_like(values), "exact replicates": values[classes]}.get(
        library, values
    )
    samples = arrays(values, classes)
    if library == "paired":
        samples.groups[:] = np.arange(6) // 3
    limits = novelty_limits(samples, 0)
    new = np.vstack([values, np.full(features, np.nan), np.full(features, 1e3)])
    ratio = judged(samples, new, limits)[1]
    assert np.isfinite([limits.distance, *limits.angles, *ratio]).all()
    assert ratio[-1] > 1
    assert library in ("constant", "mostly masked") or (ratio[:6] <= 1).all()
