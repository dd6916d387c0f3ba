"""Folds, nesting, metrics and confidence."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from microprint.models.classify import evaluation, metrics, search
from microprint.models.classify.confidence import calibrate
from microprint.models.classify.design import Design
from microprint.models.classify.design import Tests as Held
from microprint.models.classify.evaluation import evaluate, permuted_accuracies
from microprint.models.classify.fitting import fit
from microprint.models.classify.folds import shuffled, stratified
from microprint.models.classify.markers import compare, marker_sets, select_markers
from microprint.models.classify.recipe import Recipe, Selection
from microprint.models.classify.samples import Samples


def held_out(samples, recipe, design):
    return Held.of(evaluate(samples, recipe, design))


def figures(actual, predicted, *, groups=None, margin=None, repeats=1, interval="wilson"):
    size = len(actual)
    groups = np.arange(size) if groups is None else groups
    samples = Samples(np.zeros((size, 1)), actual, groups, np.zeros(1, int), abundances=False)
    columns = np.ones(size, int), np.arange(size), np.ones(size, int), predicted, predicted
    columns += (np.ones(size) if margin is None else margin,)
    tests = Held(
        np.arange(1, repeats + 1).repeat(size), *(np.tile(each, repeats) for each in columns)
    )
    return {(m.name, m.of_class): m for m in metrics.measure(samples, tests, interval)}


def test_table_1a_of_the_paper():
    actual = np.repeat([0, 1, 2, 3], [6, 7, 8, 9])
    found = figures(actual, np.append(actual[:-1], 1))
    assert round(100 * found["accuracy", None].value, 2) == 96.67
    assert [round(100 * found["accuracy", c].value, 2) for c in range(4)] == [100, 100, 100, 88.89]
    assert [round(found["mcc", c].value, 2) for c in range(4)] == [1.00, 0.91, 1.00, 0.92]
    assert found["baseline", None].value == 0.3


def test_mcc_and_auc_match_scikit_learn():
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(4, size=(2, 90))
    assert figures(actual, predicted)["mcc", None].value == pytest.approx(
        matthews_corrcoef(actual, predicted)
    )
    scores = (actual % 2 + rng.normal(size=90)).round(1)
    found = figures(actual % 2, (scores > 0).astype(int), margin=np.abs(scores))
    assert found["roc_auc", None].value == pytest.approx(roc_auc_score(actual % 2, scores))


@pytest.mark.parametrize("wrong", [0, 3, 20])
def test_the_interval_counts_groups_not_replicates_or_repeats(wrong):
    actual = (np.arange(20) % 2).repeat(3)
    predicted = np.where(np.arange(60) < 3 * wrong, 1 - actual, actual)
    found = figures(actual, predicted, groups=np.arange(20).repeat(3), repeats=4)["accuracy", None]
    expected = binomtest(20 - wrong, 20).proportion_ci(method="wilson")
    assert (found.lower, found.upper) == pytest.approx(tuple(expected))


def test_the_papers_interval():
    assert metrics.wald(0.897, 225) == pytest.approx((0.856, 0.938), abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_folds_and_shuffles_keep_groups_whole(seed):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(30).repeat(rng.integers(1, 5, 30)))
    classes = groups % 5
    folds, labels = stratified(classes, groups, 3, rng), shuffled(classes, groups, rng)
    assert len(set(zip(groups, folds, labels, strict=True))) == 30
    assert (labels != classes).any()
    for own in range(5):
        assert [len(set(groups[(classes == own) & (folds == f)])) for f in range(3)] == [2, 2, 2]
        assert len(set(groups[labels == own])) == 6


def test_paired_labels_are_shuffled_inside_their_groups():
    classes, groups = np.tile([0, 1], 20), np.arange(20).repeat(2)
    labels = shuffled(classes, groups, np.random.default_rng(0))
    assert (labels.reshape(20, 2).sum(axis=1) == 1).all()
    assert (labels != classes).any()


def most_different(samples, seed):
    means = [samples.values[samples.classes == own].mean(axis=0) for own in (0, 1)]
    return Selection(np.argsort(-np.abs(means[0] - means[1]))[:10], "10 features")


@pytest.mark.parametrize(
    "recipe",
    [Recipe(), Recipe("svm", "range", "polynomial"), Recipe("lda", select=most_different)],
    ids=["auto", "scaled", "selected"],
)
def test_a_fold_learns_nothing_from_its_tests(simulate, recipe):
    samples = simulate(groups=9, effect=0.3)
    samples.values[::7, 2] = np.nan
    changed = replace(samples, values=samples.values.copy(), classes=samples.classes.copy())
    changed.values[:2], changed.classes[:3] = 0.9, 1
    before, after = (evaluate(each, recipe, Design())[0] for each in (samples, changed))
    assert before.choice.setting == after.choice.setting
    assert before.answers.margin[2] == after.answers.margin[2]


def test_selection_on_noise_scores_chance(simulate):
    recipe, honest, leaky = Recipe("lda", "none", select=most_different), [], []
    for seed in range(10):
        noise = simulate(classes=2, groups=60, replicates=1, features=2000, effect=0, seed=seed)
        chosen = noise.columns(most_different(noise, 0).columns)
        honest.append(metrics.accuracy(noise, held_out(noise, recipe, Design(5))).value)
        leaky.append(metrics.accuracy(chosen, held_out(chosen, recipe, Design(5))).value)
    assert np.mean(honest) < 0.55
    assert np.mean(leaky) > 0.75


@pytest.mark.parametrize("pooled", [False, True])
def test_shuffled_labels_score_no_better_than_chance(simulate, pooled):
    samples = simulate(effect=2)
    design = Design(3, pools=samples.groups if pooled else None)
    assert permuted_accuracies(samples, Recipe(), design, 20).mean() <= 1 / 3 + 0.05


@pytest.mark.parametrize("recipe", [Recipe("knn", "none"), Recipe("svm", "hellinger", "linear", 9)])
def test_the_quick_jackknife_equals_fold_by_fold(simulate, monkeypatch, recipe):
    samples = simulate(effect=0.3)
    quick = held_out(samples, recipe, Design())
    monkeypatch.setattr(evaluation, "is_quick", lambda *_: False)
    slow = held_out(samples, recipe, Design())
    np.testing.assert_equal(quick[:5], slow[:5])
    np.testing.assert_allclose(quick.margin, slow.margin, atol=0.02)


@pytest.mark.parametrize("model", ["auto", "svm", "knn", "lda"])
@pytest.mark.parametrize("design", [Design(), Design(2)], ids=["jackknife", "two folds"])
def test_tiny_and_featureless_studies_are_evaluated(simulate, model, design):
    samples = simulate(classes=2, groups=4, effect=3)
    assert metrics.accuracy(samples, held_out(samples, Recipe(model), design)).value == 1
    blank = replace(samples, values=np.zeros_like(samples.values))
    tests = held_out(blank, Recipe(model), design)
    assert np.isfinite(tests.margin).all()


def test_auto_finds_a_boundary_that_no_line_can(simulate):
    values = np.random.default_rng(0).normal(size=(200, 2))
    classes = (values.prod(axis=1) > 0).astype(int)
    samples = Samples(values, classes, np.arange(200), np.zeros(2, int), abundances=False)
    assert metrics.accuracy(samples, held_out(samples, Recipe(), Design(3))).value > 0.88
    assert fit(simulate(effect=3), Recipe(), 0).choice.setting.model == "lda"  # all tie


def test_auto_is_not_swayed_by_two_groups_a_class_and_stays_linear_for_averages(simulate):
    scarce = simulate(classes=12, groups=24, effect=0.3)
    assert (
        str(fit(scarce, Recipe(), 0).choice.setting) == "lda (shrinkage 0.4), transform hellinger"
    )
    trials = search.search(simulate(), Recipe().implied(averaged=True), 0).trials
    assert {trial.family for trial in trials} == {"lda", "linear"}


def test_a_setting_that_did_not_converge_is_counted_and_not_chosen(simulate, monkeypatch):
    monkeypatch.setattr(search, "BUDGET", 2)
    choice = fit(simulate(), Recipe(transform="none"), 0).choice
    assert choice.unconverged == 15
    assert choice.setting.model != "svm"


@pytest.mark.parametrize(("effect", "skips"), [(0.2, True), (3, False)])
def test_a_large_search_skips_the_largest_penalties_only_where_accuracy_falls(
    simulate, effect, skips
):
    samples = simulate(groups=150, features=40, effect=effect)
    trials = search.search(samples, Recipe("svm", "hellinger", "linear"), 0).trials
    assert len(trials) == (3 if skips else 5)


def test_the_marker_choice_is_the_same_in_compare_and_as_a_selector(simulate):
    samples = simulate(markers=3, features=30, effect=0)
    samples.values[:, 10:13] += np.eye(3)[samples.classes]
    sets, recipes = marker_sets(samples.markers, ["a", "b", "c"], 3), [Recipe("lda", "none")]
    entries, nested = compare(samples, sets, recipes, Design(3))
    assert [entry.marker_set.selection.name for entry in entries if entry.chosen] == ["b"]
    selecting = replace(recipes[0], select=partial(select_markers, sets, recipes))
    np.testing.assert_equal(tuple(Held.of(nested)), tuple(held_out(samples, selecting, Design(3))))


def test_calibration_recovers_the_true_curve_and_stays_modest_without_errors():
    rng = np.random.default_rng(0)
    margins = rng.exponential(5, 4000)
    truth = 1 / (1 + np.exp(0.5 - 0.4 * margins))
    curve = calibrate(margins, rng.random(4000) < truth, 4000)
    assert np.abs(curve.confidence(margins) - truth).max() < 0.04
    flawless = calibrate(np.linspace(0.8, 1.2, 36), np.ones(36, bool), 12)
    assert flawless.confidence(np.array([0.0, 1.0])) == pytest.approx([0.5, 0.93], abs=0.04)
