import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose

from microprint.transforms.arrays.loess import loess
from microprint.transforms.arrays.normalization import normalize


def normalized(values, method="quantile", average="median"):
    values = values.copy()
    normalize(values, method, average=average)
    return values


@pytest.mark.parametrize(
    ("case", "tool", "average"),
    [(case, "limma", "mean") for case in ("plain", "ties", "na", "ties_na")]
    + [(case, "preprocessCore_median", "median") for case in ("plain", "ties")],
)
def test_quantiles_match_the_oracles_through_the_cli(cli, features, oracles, case, tool, average):
    cli("ingest", "intensities", "d", oracles / f"quantile/{case}.input.tsv",
        "--samples-in", "columns", "--scale", "log")  # fmt: skip
    found = [list(row.values()) for row in features("d", "--template", average).values()]
    expected = np.genfromtxt(oracles / f"quantile/{case}.{tool}.tsv", skip_header=1)[:, 1:]
    assert_allclose(np.array(found, float), expected.T, rtol=0, atol=1e-9)


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=9),
        elements=st.sampled_from([np.nan, -1.5, -1.5 - 2**-52, -0.0, 0.0, 1.0, 1 + 2**-52, 7.25]),
    )
)
def test_quantiles_match_a_naive_twin(values):
    values[:, :2] = np.nan_to_num(values[:, :2])
    grid = np.linspace(0, 1, values.shape[1])
    template = np.median([np.nanquantile(row, grid) for row in values], axis=0)
    for method in ("quantile", "none"):
        assert_allclose(normalize(values.copy(), method).template, template, atol=1e-12)
    for row, found in zip(values, normalized(values), strict=True):
        ranks = np.array([(row < v).sum() + ((row == v).sum() - 1) / 2 for v in row])
        expected = np.interp(ranks / (np.isfinite(row).sum() - 1), grid, template)
        assert_allclose(found, np.where(np.isnan(row), np.nan, expected), atol=1e-12)


def test_mean_and_interquartile_scaling():
    profile = np.random.default_rng(0).normal(8, 1, 200)
    values = np.array([profile, profile + 2, 3 * profile - 30])
    assert_allclose(normalized(values, "iqr"), [profile] * 3)
    shifted = normalized(values, "mean")
    assert_allclose(shifted.mean(axis=1), profile.mean())
    assert_allclose(shifted.std(axis=1), values.std(axis=1))


def test_loess_straightens_an_array_and_keeps_its_one_real_difference():
    rng = np.random.default_rng(1)
    profile = rng.uniform(4, 12, 600)
    values = profile + rng.normal(0, 0.02, (7, 600))
    values[0] += 0.05 * (profile - 8) ** 2
    values[0, 5] += 3
    errors = normalized(values, "loess")[0] - profile
    assert errors[5] == pytest.approx(3, abs=0.15)
    assert np.abs(np.delete(errors, 5)).max() < 0.15


def test_loess_matches_a_naive_twin():
    rng = np.random.default_rng(2)
    x = rng.normal(size=80)
    y = np.sin(2 * x) + rng.standard_t(2, 80) / 5
    trust, fitted = np.ones(80), np.zeros(80)
    for _ in range(4):
        for n, distance in enumerate(np.abs(x - x[:, None])):
            weights = np.clip(1 - (distance / np.sort(distance)[23]) ** 3, 0, 1) ** 3 * trust
            fitted[n] = np.polyfit(x - x[n], y, 1, w=np.sqrt(weights))[1]
        trust = np.clip(1 - ((y - fitted) / (6 * np.median(np.abs(y - fitted)))) ** 2, 0, 1) ** 2
    assert_allclose(loess(x, y), fitted, atol=1e-9)


@pytest.mark.parametrize("method", ["quantile", "mean", "iqr", "loess"])
def test_arrays_that_are_mostly_zero_stay_finite(method):
    values = np.zeros((4, 30))
    values[:, :3] = np.random.default_rng(3).uniform(1, 9, (4, 3))
    assert np.isfinite(normalized(values, method)).all()
