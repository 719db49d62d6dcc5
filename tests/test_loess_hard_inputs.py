"""Small inputs that break other implementations of LOESS."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import planish

i = np.arange(60.0)


def test_ties_fill_the_window():
    years = np.repeat(np.arange(2000, 2005), 20)
    y = np.random.default_rng(0).normal(size=100)
    means = np.repeat(y.reshape(5, 20).mean(axis=1), 20)
    assert_allclose(planish.Loess(0.15).fit(years, y).fitted_, means, atol=1e-14)
    assert_allclose(planish.lowess(years, y, 0.15, robust_iterations=0), means, atol=1e-14)


def test_singular_window():
    x = np.log(np.repeat(np.arange(1, 13), [100] * 3 + [1] * 9))
    y = 1 + x - 2 * x**2
    assert_allclose(planish.Loess(0.3).fit(x, y).fitted_, y, atol=1e-10)


def test_residual_scale_of_zero():
    fitted = planish.lowess(i[:40], np.repeat([2, 7], 20), 0.6)
    assert_allclose(fitted + fitted[::-1], 9, atol=1e-9)


@pytest.mark.parametrize("place", [15, 22, 30])
@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("span", [0.1, 0.15, 0.2, 0.3])
@pytest.mark.parametrize("rise", [100, 1e12])
def test_outlier_empties_its_window(rise, span, degree, place):
    line = 1 + 0.5 * i
    y = line + np.random.default_rng(0).normal(0, 0.05, 60)
    y[place] += rise
    assert_allclose(planish.lowess(i, y, span, degree=degree), line, rtol=0, atol=0.2)


@pytest.mark.parametrize("span", [0.1, 0.3, 2 / 3])
def test_spike_on_flat_data(span):
    assert_allclose(planish.lowess(i, np.where(i == 30, 100, 5), span), 5, atol=1e-12)


@pytest.mark.parametrize("kernel", ["tricube", "uniform"])
@pytest.mark.parametrize("moved", [i / 24, i / 24 - 1.1, i * 0.1 + 1000])
def test_ties_lost_to_rounding(kernel, moved):
    y = np.random.default_rng(0).normal(size=60)
    for neighbors in (2, 6, 7):
        model = planish.Loess(neighbors=neighbors, degree=1, kernel=kernel)
        assert_allclose(model.fit(moved, y).fitted_, model.fit(i, y).fitted_, atol=1e-9)


@pytest.mark.parametrize("x", [i * 1e-9, 1.75e12 + i * 8.64e7, 1.7e18 + i * 1e6 * 1024, i * 1e-90])
def test_tiny_or_huge_x(x):
    assert_allclose(planish.lowess(x, 3 + 2 * i, 0.3), 3 + 2 * i, atol=1e-9)


def test_shuffled_rows():
    rng = np.random.default_rng(0)
    x, y, order = rng.integers(0, 300, 900), rng.normal(size=900), rng.permutation(900)
    assert_allclose(planish.lowess(x[order], y[order]), planish.lowess(x, y)[order], atol=1e-13)


def test_a_line_continues_outside_the_data():
    at = np.array([-1000, -1, 60, 500])
    assert_allclose(planish.lowess(i, 2 * i + 1, 0.3, at=at), 2 * at + 1, rtol=1e-10)


def test_missing_y_is_filled():
    x, y = i[:40], np.sin(i[:40] / 5)
    known = x != 11
    filled = planish.lowess(x, np.where(known, y, np.nan), 0.3)
    assert_allclose(filled, planish.lowess(x[known], y[known], 0.3, at=x), atol=1e-14)


def test_constant_x_or_y():
    assert_allclose(planish.Loess().fit([2, 2, 2], [1, 2, 6]).predict([2, 50]), 3)
    assert_allclose(planish.lowess(i, np.full(60, 0.1)), 0.1, rtol=1e-15)
