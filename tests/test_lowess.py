"""The one-call interface."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import planish
from designs import DESIGNS, sample


def test_agrees_with_the_estimator():
    x, y = sample("tied", 500)
    weights = np.random.default_rng(0).uniform(0, 2, 500)
    model = planish.Loess(2 / 3, degree=1, robust_iterations=3).fit(x, y, weights)
    assert_array_equal(planish.lowess(x, y, weights=weights), model.predict(x))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("at", [None, [3.0, np.nan, -1.0]])
def test_many_series_each_with_its_own_gaps(order, at):
    x, y = sample("uniform", 1500)
    series = np.array(y[:, None] + np.random.default_rng(0).normal(size=(1500, 5)), order=order)
    series[::7, 1] = series[5, 3] = np.nan
    one_by_one = np.column_stack([planish.lowess(x, column, 0.2, at=at) for column in series.T])
    assert_array_equal(planish.lowess(x, series, 0.2, at=at), one_by_one)


def test_a_bad_series_is_named():
    with pytest.raises(ValueError, match=r"inf in row 1 \(column 2 of y\)"):
        planish.lowess([1, 2, 3], [[1, 1, 1], [2, 2, np.inf], [3, 3, 3]])


def test_no_queries():
    assert planish.lowess([1, 2, 3], [1, 2, 3], at=[]).shape == (0,)


@pytest.mark.parametrize("n", [50, 3000, 70_000])
@pytest.mark.parametrize("design", DESIGNS)
def test_sorting_loses_no_row(design, n):
    x, y = sample(design, n)
    order = np.argsort(x, kind="stable")
    for rows in (order, order[::-1]):
        in_order = planish.lowess(x[rows], y[rows], 0.1, degree=0, robust_iterations=1)
        shuffled = planish.lowess(x, y, 0.1, degree=0, robust_iterations=1)
        assert_allclose(in_order, shuffled[rows], rtol=0, atol=1e-11)


@pytest.mark.parametrize("n", [129, 1000, 1001, 40_000])
def test_robustness_weights_use_the_exact_median(n):
    x, y = sample("uniform", n)
    residuals = np.abs(planish.Loess(0.3).fit(x, y).residuals_)
    expected = (1 - np.minimum(residuals / (6 * np.median(residuals)), 1) ** 2) ** 2
    actual = planish.Loess(0.3, robust_iterations=1).fit(x, y).robustness_weights_
    assert_allclose(actual, expected, rtol=0, atol=1e-13)


def test_loads_nothing_heavier_than_numpy():
    code = (
        "import sys, planish; planish.lowess([1, 2, 3, 4], [1, 2, 4, 3]);"
        "print(sorted({'numpy', 'pandas', 'scipy', 'sklearn', 'tqdm'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "['numpy']"
