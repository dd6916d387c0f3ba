"""The solver against scikit-learn's SVC, and against the optimality conditions."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from microprint.models.classify import svm, svm_folds
from microprint.models.classify.estimator import SupportVectorClassifier
from microprint.models.classify.kernels import Kernel
from microprint.models.classify.svm import fit_svm
from microprint.models.classify.svm_folds import cross_validate

KERNELS = [
    Kernel("linear"),
    Kernel("polynomial", 0.1, 3),
    Kernel("rbf", 0.05),
    Kernel("sigmoid", 0.005, theta=-0.2),
]


def decisions(machine, values):
    """Sample × class × opponent."""
    similar = machine.kernel.between(machine.vectors, values)
    return machine.pairs.decisions(similar).transpose(2, 0, 1)


def theirs(kernel):
    name = "poly" if kernel.name == "polynomial" else kernel.name
    offset = 1 if name == "poly" else kernel.theta
    return name, {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": offset}


def oracle(kernel, c):
    name, terms = theirs(kernel)
    return SVC(C=c, kernel=name, decision_function_shape="ovo", tol=1e-5, **terms)


def blobs(sizes, features, *, seed=0, copies=0):
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = rng.normal(size=(len(classes), features)) * min(1, 3 / np.sqrt(features))
    values += 2 * rng.normal(size=(len(sizes), features))[classes] / np.sqrt(features)
    values[:copies] = values[copies : 2 * copies]  # duplicates, some with another label
    return values, classes


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_kernels_match_scikit_learn(kernel):
    values = 4 * blobs([20, 20], 7)[0]
    name, terms = theirs(kernel)
    expected = pairwise_kernels(values, metric=name, filter_params=True, **terms)
    np.testing.assert_allclose(kernel.between(values, values), expected, rtol=1e-11, atol=1e-14)


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
@pytest.mark.parametrize(
    ("sizes", "features", "copies"),
    [
        ([15, 15, 15], 5, 0),
        ([70, 9, 3], 8, 0),
        ([20, 20, 20], 4, 15),
        ([8, 9, 10], 300, 0),
        ([500, 400, 30], 4, 20),
    ],
    ids=["plain", "unbalanced", "duplicates", "wide", "rows on demand"],
)
@pytest.mark.parametrize("c", [0.05, 10])
def test_decisions_match_svc(kernel, sizes, features, copies, c):
    values, classes = blobs(sizes, features, copies=copies)
    new = blobs([20, 20, 20], features, seed=1)[0]
    ours, reference = fit_svm(values, classes, kernel, c), oracle(kernel, c).fit(values, classes)
    expected = reference.decision_function(new)
    np.testing.assert_allclose(decisions(ours, new)[:, *np.triu_indices(3, 1)], expected, atol=0.03)
    clear = np.abs(expected).min(axis=1) > 0.01
    assert (ours.classify(new)[0] == reference.predict(new))[clear].all()


def test_a_cache_smaller_than_the_kernel_matrix_gives_the_same_fit(monkeypatch):
    values, classes = blobs([400, 400], 4)
    roomy = fit_svm(values, classes, KERNELS[2], 10)
    monkeypatch.setattr(svm, "MATRIX_CELLS", 800 * 20)
    cramped = fit_svm(values, classes, KERNELS[2], 10)
    np.testing.assert_allclose(decisions(cramped, values), decisions(roomy, values), atol=0.01)


@pytest.mark.parametrize(("log2_c", "log2_gamma"), [(20, -15), (25, -25), (25, -20), (25, 0)])
def test_optimality_conditions_hold_at_extreme_c(simulate, log2_c, log2_gamma):
    samples, c = simulate(classes=2, features=30), 2.0**log2_c
    values, signs = samples.values, np.where(samples.classes == 0, 1.0, -1.0)
    machine = fit_svm(values, samples.classes, Kernel("rbf", 2.0**log2_gamma), c)
    alpha = np.zeros(len(values))
    alpha[machine.rows] = machine.pairs.weights.sum(axis=1)
    matrix = np.exp(-(2.0**log2_gamma) * ((values[:, None] - values) ** 2).sum(axis=2))
    margins = signs * (matrix @ (alpha * signs) + machine.pairs.intercepts[0, 1])
    assert machine.converged
    assert alpha.max() <= c
    assert abs(alpha @ signs) < 1e-9 * alpha.max()
    assert margins[alpha < c].min(initial=1) > 1 - 1.1e-3
    assert margins[alpha > 0].max() < 1 + 1.1e-3


@pytest.mark.parametrize("size", [30, 300])
def test_a_fit_that_runs_out_of_steps_says_so(size):
    values, classes = blobs([size, size], 2, copies=10)
    assert not fit_svm(values, classes, Kernel("rbf", 0.5), 2.0**25, budget=200).converged


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
@pytest.mark.parametrize("start", ["warm", "cold"])
def test_shared_folds_match_a_loop_of_svc(kernel, start, monkeypatch):
    monkeypatch.setattr(svm_folds, "ALWAYS_IN_DOUBT", 100 if start == "warm" else 0)
    values, classes = blobs([24, 15, 9, 2], 10, copies=4)
    folds = np.where(classes == 3, 0, np.arange(len(classes)) % 12)  # one class is all in fold 0
    penalties = np.array([0.1, 3.0, 100.0])
    votes, _, converged = cross_validate(
        kernel.between(values, values),
        classes,
        folds,
        penalties,
        convex=kernel.convex,
        budget=10**5,
    )
    assert converged.all()
    for c, tally in zip(penalties, votes, strict=True):
        for fold in range(12):
            held = folds == fold
            reference = oracle(kernel, c).fit(values[~held], classes[~held])
            clear = np.abs(reference.decision_function(values[held])).min(axis=1) > 0.005
            assert (tally[held].argmax(axis=1) == reference.predict(values[held]))[clear].all()


@pytest.mark.parametrize("log2_gamma", [-10, 0, 8, 13, 20])
def test_a_warm_start_carries_nothing_of_the_held_out_label(simulate, log2_gamma):
    """Large γ leaves decisions within the solver's tolerance of zero, where a trace would tell."""
    samples = simulate(classes=2, groups=13, effect=0)
    matrix = Kernel("rbf", 2.0**log2_gamma).between(samples.values, samples.values)
    penalties = 2.0 ** np.arange(-10, 21, 5)

    def votes(classes):
        return cross_validate(matrix, classes, samples.groups, penalties, convex=True, budget=10**5)

    before = votes(samples.classes)[0]
    for group in range(13):
        held = samples.groups == group
        after = votes(np.where(held, 1 - samples.classes, samples.classes))[0]
        assert (after[:, held] == before[:, held]).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_keeps_scikit_learns_contract():
    results = check_estimator(SupportVectorClassifier())
    assert sum(result["status"] == "passed" for result in results) > 30
