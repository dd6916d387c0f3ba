import csv
import json
from typing import get_args

import numpy as np
import pytest
from scipy import stats

from microprint.models.fingerprints.call_options import CallOptions, Method
from microprint.models.fingerprints.calling import call_probe
from microprint.models.fingerprints.codes import N
from microprint.models.fingerprints.densities import StudentT, fit_gamma, fit_normal

METHODS = get_args(Method)


def probe(seed, *, sds=(0.6, 0.6), sizes=(30, 15), gap=1.6):
    rng = np.random.default_rng(seed)
    truth = np.repeat([0, 1], sizes)
    return np.exp(4 + gap * truth + rng.normal(size=len(truth)) * np.take(sds, truth)), truth


def call(z, truth, new=(), **options):
    truth = np.append(truth, [N] * len(new))
    return call_probe(np.append(z, new).astype(float), truth, CallOptions(**options))


def test_predictive_densities_match_quadrature(oracles):
    for case in json.loads((oracles / "predictive.json").read_text()):
        train = np.array(case["train"])
        if case["model"] == "normal":
            density = StudentT(
                *(np.array([v]) for v in (len(train), train.mean(), train.std(ddof=1)))
            )
        else:
            both = np.repeat([False, True], len(train))
            density, _ = fit_gamma(np.tile(train, 2), both, method=case["model"])
            assert density.shape[-1] == pytest.approx(case.get("shape", 1))
        found = np.exp(density.log_density(np.array([case["z"]])))[-1]
        assert found == pytest.approx(case["quadrature"], rel=1e-6)


def test_box_cox_matches_mass(oracles):
    rows, answers = (
        list(
            csv.DictReader(
                (oracles / f"boxcox/{name}.tsv").read_text().splitlines(), delimiter="\t"
            )
        )
        for name in ("input", "lambda")
    )
    for answer in answers:
        own = [row for row in rows if row["case"] == answer["case"]]
        z = np.array([float(row["y"]) for row in own])
        pooled = answer["model"] == "y~1"
        positive = np.array([row["group"] == own[0]["group"] for row in own])
        positive = np.arange(len(z)) % 2 == 0 if pooled else positive
        power, _, _ = fit_normal(z, positive, pooled=pooled)
        assert power[-1] == pytest.approx(float(answer["lambda"]), abs=0.0011)


@pytest.mark.parametrize("priors", ["controls", "equal"])
@pytest.mark.parametrize("method", METHODS[:4])
def test_posteriors_are_the_papers(method, priors):
    z, truth = probe(1)
    new = np.geomspace(1, 5000, 20)
    found = call(z, truth, new, method=method, priors=priors, monotone=False)
    joint = []
    for label, name in enumerate(("negative", "positive")):
        own = z[truth == label]
        n = len(own)
        if method == "normal":
            own, x = (stats.boxcox(v, found.parameters["lambda"]) for v in (own, new))
            density = stats.t.pdf(x, n - 1, own.mean(), own.std(ddof=1) * np.sqrt(1 + 1 / n))
        else:
            shape = found.parameters[f"{name}_shape"]
            if method == "gamma":
                assert shape == pytest.approx(stats.gamma.fit(own, floc=0)[0])
            density = stats.betaprime.pdf(new, shape, n * shape, scale=own.sum())
        joint.append(density * (n if priors == "controls" else 1))
    np.testing.assert_allclose(found.probability[len(z) :], joint[1] / sum(joint), rtol=1e-6)


def test_the_shared_shape_is_the_most_likely():
    z, truth = probe(2, sds=(0.3, 0.9))
    shape = call(z, truth, method="gamma-shared").parameters["positive_shape"]
    means = np.take([z[truth == 0].mean(), z[truth == 1].mean()], truth)
    likelihood = [
        stats.gamma.logpdf(z, a, scale=means / a).sum() for a in shape * np.r_[0.99, 1, 1.01]
    ]
    assert np.argmax(likelihood) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("sizes", "gap"), [((20, 12), 1.8), ((12, 2), 1.8), ((8, 8), 1.8), ((8, 8), 0.5), ((9, 9), 0.3)]
)
def test_leave_one_out_equals_fitting_again(method, sizes, gap):
    """With a small gap, the probe is refused on all controls but not in every fold."""
    z, truth = probe(3, sizes=sizes, gap=gap)
    options = dict(method=method, min_leaf=2)
    found = call(z, truth, **options)
    assert (found.held_out != N).any()
    for i in range(len(z)):
        again = call(z, np.where(np.arange(len(z)) == i, N, truth), **options)
        assert found.held_out[i] == again.calls[i]
        assert found.held_out_probability[i] == pytest.approx(again.probability[i], nan_ok=True)


@pytest.mark.parametrize("method", METHODS)
def test_a_brighter_spot_is_never_called_lower(method):
    new = np.r_[-5, 0, np.geomspace(1e-9, 1e9, 500)]
    for seed in range(25):
        rng = np.random.default_rng(seed)
        z, truth = probe(seed, sds=rng.uniform(0.05, 1.3, 2), sizes=rng.integers(6, 9, 2) ** 2 // 2)
        found = call(z - 50 * (seed % 2), truth, new, method=method)
        calls = found.calls[len(z) :]
        assert (np.diff(np.where(calls == N, 0.5, calls)) >= 0).all()
        if found.problem is None:
            assert (new[calls == 0] <= found.zero_below).all()
            assert (new[calls == 1] >= found.one_above).all()


def test_only_the_papers_rule_calls_the_faintest_spots_positive():
    z, truth = probe(4, sds=(0.1, 0.8))
    assert call(z, truth, [1], monotone=False).calls[-1] == 1
    assert call(z, truth, [1]).calls[-1] == 0


def test_thresholds():
    truth, options = [0, 0, 0, 1, 1, 1], dict(method="threshold", max_p=1)
    assert call([1, 2, 3, 6, 7, 8], truth, [3, 4, 6], **options).calls[6:].tolist() == [0, N, 1]
    found = call([1, 2, 6, 3, 7, 8], truth, [2.9, 3, 6, 6.1], **options)
    assert found.calls[6:].tolist() == [0, N, N, 1]


def test_the_tree_splits_as_scikit_learns():
    from sklearn.tree import DecisionTreeClassifier

    for seed in range(10):
        z, truth = probe(seed, gap=1)
        twin = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=5)
        expected = twin.fit(z[:, None], truth).predict_proba(z[:, None])[:, 1]
        found = call(z, truth, method="tree", monotone=False, min_gain=0.0)
        np.testing.assert_allclose(found.probability, expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("z", "truth", "problem"),
    [
        ([1, 2, 3, 4], [0, 0, 0, 0], "too few positive"),
        ([1, 2, 3, 40], [0, 0, 0, 1], "too few positive"),
        ([1, 20, 30, 40], [0, 1, 1, 1], "too few negative"),
        ([1, 2], [N, N], "no controls"),
        ([30, 40, 1, 2], [0, 0, 1, 1], "not clearly brighter"),
        ([0, -1, 0, -2], [0, 0, 1, 1], "not clearly brighter"),
        (range(1, 41), [0, 1] * 20, "not clearly brighter"),
    ],
)
def test_controls_that_support_no_call_give_n(method, z, truth, problem):
    found = call(z, truth, [5], method=method)
    assert problem in found.problem
    assert (found.calls == N).all()


@pytest.mark.parametrize("method", METHODS)
def test_negatives_that_are_all_below_zero_still_give_calls(method):
    z = [-3, -1, 0, -2, -8, -1, 90, 100, 120, 80, 140, 95]
    found = call(z, [0] * 6 + [1] * 6, [-4, 110, np.nan], method=method)
    assert found.calls[-3:].tolist() == [0, 1, N]


def test_doubtful_calls_can_be_left_as_n():
    z, truth = probe(5, gap=1)
    found = call(z, truth, min_probability=0.9)
    doubtful = (found.probability > 0.1) & (found.probability < 0.9)
    assert doubtful.any() and ((found.calls == N) == doubtful).all()


@pytest.mark.parametrize("method", ["normal", "gamma", "gamma-shared"])
def test_saturated_and_blank_controls_call_the_spots_like_them(method):
    z, truth = np.repeat([0.0, 255.0], 6), np.repeat([0, 1], 6)
    found = call(z, truth, np.array([-3, 0, 120, 255]), method=method)
    assert found.calls[12:].tolist() == [0, 0, N, 1]
    assert (found.held_out[:12] == truth).all()
