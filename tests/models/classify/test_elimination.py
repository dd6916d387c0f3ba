"""Elimination, panels and draws against scikit-learn and naive twins, on simulated data."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

from microprint.models.classify.correlation import correlation
from microprint.models.classify.design import Design
from microprint.models.classify.draws import by_replicates, draw_library, draw_tests
from microprint.models.classify.elimination import Elimination, eliminate, rank, schedule
from microprint.models.classify.evaluation import evaluate
from microprint.models.classify.panels import Rule, rank_in_folds, select_panel
from microprint.models.classify.recipe import Recipe
from microprint.models.classify.samples import ATTRIBUTE


def by_steps(samples, step=0.2, c=None):
    features = int((samples.markers != ATTRIBUTE).sum())
    return Elimination("hellinger", c, schedule(features, step))


def test_a_schedule_drops_a_share_and_at_least_one():
    assert schedule(4, 0) == [4, 3, 2, 1]
    assert schedule(20, 0.5, 7) == [20, 10, 7, 5, 3, 2, 1]


@pytest.mark.parametrize(("classes", "c"), [(2, 30.0), (4, 3.0), (6, 30.0)])
def test_the_ranking_is_scikit_learns(simulate, classes, c):
    samples = simulate(classes=classes, groups=24, features=30)
    theirs = RFE(SVC(kernel="linear", C=c, tol=1e-6), n_features_to_select=1)
    theirs.fit(np.sqrt(samples.values), samples.classes)
    assert rank(samples, by_steps(samples, 0, c)).tolist() == np.argsort(theirs.ranking_).tolist()


def test_each_round_decides_as_a_fresh_fit_to_its_features(simulate):
    samples, new = simulate(classes=2, features=40), simulate(features=40, seed=1).values
    for choice, answers, _ in eliminate(samples, by_steps(samples), new):
        columns = choice.selection.columns
        fresh = SVC(kernel="linear", C=choice.setting.c, tol=1e-6)
        fresh.fit(np.sqrt(samples.values[:, columns]), samples.classes)
        ours = answers.margin / 2 * np.where(answers.predicted, 1, -1)
        assert ours == pytest.approx(fresh.decision_function(np.sqrt(new[:, columns])), abs=0.02)


def test_attributes_stay_in_every_round(simulate):
    samples = replace(simulate(), markers=np.repeat([0, ATTRIBUTE], [18, 2]))
    assert sorted(rank(samples, by_steps(samples))) == list(range(18))
    for each in eliminate(samples, by_steps(samples), samples.values[:1]):
        assert each.choice.selection.columns[-2:].tolist() == [18, 19]


def test_held_out_samples_sway_neither_the_ranking_nor_the_size(simulate):
    samples, design = simulate(), Design(3)
    rule, held = Rule(by_steps(samples)), design.splits(samples)[0][2]
    altered = replace(
        samples, values=np.where(held[:, None], samples.values[:, ::-1], samples.values)
    )
    before, after = (rank_in_folds(each, rule, design) for each in (samples, altered))
    assert (before.fold_rankings[0] == after.fold_rankings[0]).all()
    assert (before.fold_rankings[1] != after.fold_rankings[1]).any()
    assert before.nested[0].choice.selection.name == after.nested[0].choice.selection.name


@pytest.mark.parametrize("pooled_by", ["nothing", "groups", "classes"])
@pytest.mark.parametrize("asked", [{}, {"accuracy": 0.6}, {"size": 4}])
def test_training_repeats_the_choice_of_each_fold(simulate, asked, pooled_by):
    samples = simulate()
    rule, pools = Rule(by_steps(samples), **asked), getattr(samples, pooled_by, None)
    design = Design(3, pools=pools)
    select = partial(select_panel, rule, samples.groups, design)
    trained = evaluate(samples, Recipe("knn", "none", select=select), design)
    for ours, theirs in zip(trained, rank_in_folds(samples, rule, design).nested, strict=True):
        assert ours.choice.selection.columns.tolist() == theirs.choice.selection.columns.tolist()


def test_the_smallest_designs_and_constant_features(simulate):
    samples = simulate(classes=2, groups=4, replicates=1, features=3)
    paired = replace(samples, groups=np.array([0, 0, 1, 1]))
    for each in (samples, paired, replace(samples, values=np.ones((4, 3)))):
        ranked = rank_in_folds(each, Rule(by_steps(each)), Design(2))
        assert [len(tests.rows) for tests in ranked.curve.tests] == [4, 4, 4]


@pytest.mark.parametrize("paired", [False, True])
def test_draws_have_the_stated_sizes_and_split_no_group(simulate, paired):
    samples = simulate(groups=12)
    if paired:
        samples = replace(samples, classes=np.arange(len(samples)) % 3)
    smaller = np.zeros(len(samples), bool)
    for size in range(1, 9):
        rng = np.random.default_rng(0)
        library, free = draw_library(samples, size, rng)
        assert np.bincount(samples.classes[library]).tolist() == [size] * 3
        assert set(samples.groups[free]) == set(samples.groups) - set(samples.groups[library])
        assert library[smaller].all()
        smaller = library
        sets, held = draw_tests(samples.classes, free, 2, rng)
        assert free[held].all()
        assert held.sum() == (np.bincount(samples.classes[free]) // 2 * 2).sum()
        for each in set(sets[held]):
            first, second = samples.classes[held & (sets == each)]
            assert first == second


def test_replicates_are_averaged_within_a_pool_and_every_class_is_tested(simulate):
    samples = simulate(groups=6)
    cells = by_replicates(samples, Recipe("knn", "none"), Design(repeats=2, pools=samples.groups))
    assert set(cells) == {(library, tested) for library in (1, 2, 3) for tested in (1, 2, 3)}
    for (_, tested), tests in cells.items():
        assert tests.replicates.tolist() == [tested] * (2 * 3 * (3 // tested))


@pytest.mark.parametrize("size", [4, 25])
def test_correlations_are_scipys(size):
    first, second = np.random.default_rng(size).integers(0, 9, (2, size)) / 8
    theirs = stats.pearsonr(first, second)
    lower, upper = theirs.confidence_interval()
    assert correlation(pl.Series(first), pl.Series(second)) == pytest.approx(
        {
            "pearson": theirs.statistic,
            "lower": lower,
            "upper": upper,
            "p_value": theirs.pvalue,
            "spearman": stats.spearmanr(first, second).statistic,
        }
    )
