"""KNN, LDA, the forest and the preparation of features, against naive twins."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

from microprint.cli.commands.classify_options import TransformName
from microprint.models.classify import knn, lda
from microprint.models.classify.forest import TREES, fit_forest
from microprint.models.classify.preparation import prepare, suitable
from microprint.models.classify.samples import ATTRIBUTE, average


@pytest.mark.parametrize("k", [1, 3, 5])
def test_knn_matches_scikit_learn(simulate, k):
    library, new = simulate(classes=2, effect=0.2), simulate(seed=1).values
    ours = knn.fit_knn(library.values, library.classes, k, np.random.default_rng(0))
    expected = KNeighborsClassifier(k).fit(library.values, library.classes).predict(new)
    assert (ours.classify(new)[0] == expected).all()


@pytest.mark.parametrize("k", [1, 2])
def test_knn_breaks_ties_at_random_by_seed(k):
    def winner(seed):
        fitted = knn.fit_knn(np.array([[-1.0], [1]]), np.arange(2), k, np.random.default_rng(seed))
        return fitted.classify(np.zeros((1, 1)))[0][0]

    winners = [winner(seed) for seed in range(40)]
    assert 10 < sum(winners) < 30
    assert winners == [winner(seed) for seed in range(40)]


@pytest.mark.parametrize("features", [8, 200])
def test_lda_folds_match_the_textbook_formula(simulate, features):
    samples = simulate(features=features, groups=17)
    values, classes, folds = samples.values, samples.classes, samples.groups % 4
    (scores,) = lda.cross_validate(values, values @ values.T, classes, folds, [0.3])
    x, y, new = values[folds > 0], classes[folds > 0], values[folds == 0]
    means = np.array([x[y == own].mean(axis=0) for own in range(3)])
    scatter = np.cov(x - means[y], rowvar=False, bias=True)
    sphere = scatter.trace() / min(x.shape) * np.eye(features)
    inverse = np.linalg.inv(0.7 * scatter + 0.3 * sphere)
    gaps = new[:, None] - means
    expected = np.log(np.bincount(y)) - np.einsum("scf,fg,scg->sc", gaps, inverse, gaps) / 2
    for found in (scores[folds == 0], lda.fit_lda(x, y, [0.3])[0].classify(new)[1]):
        np.testing.assert_allclose(np.diff(found), np.diff(expected), atol=1e-4)


def test_the_forests_table_votes_as_scikit_learn_does(simulate):
    library, new = simulate(), simulate(seed=1).values
    ours = fit_forest(library.values, library.classes, np.random.default_rng(0))
    seed = int(np.random.default_rng(0).integers(2**31))
    grown = RandomForestClassifier(TREES, random_state=seed).fit(library.values, library.classes)
    np.testing.assert_allclose(ours.classify(new)[1], grown.predict_proba(new))


@pytest.mark.parametrize("transform", get_args(TransformName))
def test_a_stored_preparation_repeats_the_training_values(simulate, transform):
    samples = simulate(markers=2)
    samples.values[3, 4], samples.values[:, 5], samples.values[:, 6] = np.nan, np.nan, 0.1
    samples.values[:, -1] = np.linspace(-4, 900, len(samples))
    samples.markers[-1] = ATTRIBUTE
    preparation, prepared = prepare(samples, transform)
    assert np.isfinite(prepared).all()
    np.testing.assert_allclose(preparation.apply(samples.values), prepared, atol=1e-12)
    assert prepared[:, -1].var() < prepared[:, :-1].var(axis=0).sum() or transform == "presence"


def test_transforms_have_their_textbook_values(simulate):
    samples = simulate(markers=2)
    values = samples.values
    np.testing.assert_allclose(prepare(samples, "hellinger")[1] ** 2, values)
    np.testing.assert_allclose(
        prepare(samples, "range")[1], (values - values.min(axis=0)) / np.ptp(values, axis=0)
    )
    np.testing.assert_allclose(prepare(samples, "standard")[1].std(axis=0), 1)
    preparation, clr = prepare(samples, "clr")
    logs = np.log(values[:, :10] + preparation.pseudocount)
    np.testing.assert_allclose(clr[:, :10], logs - logs.mean(axis=1, keepdims=True))
    assert suitable(replace(samples, abundances=False)) == ["none", "standard"]


def test_averaging_skips_missing_values():
    values = np.array([[1, np.nan, np.nan], [9, 9, 9], [3, 4, np.nan]])
    np.testing.assert_equal(average(values, np.array([0, 1, 0])), [[2, 4, np.nan], [9, 9, 9]])
