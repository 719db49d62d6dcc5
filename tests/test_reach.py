"""Forecasts stay within what their window has shown, and real skill still shows."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import planish


def prices(returns):
    return 100 * np.exp(np.r_[0, np.cumsum(returns)])


def test_oil_in_the_crash_of_2008():
    window = planish.datasets.load("wti")[:"2008-10-29"][-250:]
    assert 60 < planish.Forecaster(planish.RBFNetwork()).fit(window).forecast()[0] < 75


def test_a_last_return_beyond_all_others():
    returns = np.random.default_rng(86).normal(0, 0.015, 249)
    returns[-1] = -0.1
    series = prices(returns)
    forecast = planish.Forecaster(planish.SmoothingSpline()).fit(series).forecast()[0]
    assert forecast / series[-1] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("regressor", ["returns", "levels"])
def test_a_price_that_halves(regressor):
    series = prices(np.random.default_rng(0).normal(0, 0.01, 129))
    series[115:] /= 2
    for end in range(110, 130):
        forecaster = planish.Forecaster(planish.Loess("auto"), regressor)
        ratio = forecaster.fit(series[end - 60 : end]).forecast()[0] / series[end - 1]
        assert 1 / 2.1 < ratio < 2.1


@pytest.mark.parametrize("regressor", ["differences", "levels", "time"])
def test_no_path_runs_away(regressor):
    for seed in range(10):
        series = np.random.default_rng(seed).normal(size=80).cumsum()
        model = planish.Loess(0.15, degree=3)
        path = planish.Forecaster(model, regressor).fit(series).forecast(30)
        reach = np.ptp(series) + np.arange(1, 31) * abs(np.diff(series)).max()
        assert (abs(path - series[-1]) <= reach + 1e-9).all()


def test_a_law_is_followed_beyond_its_window():
    squares = np.arange(30.0) ** 2
    forecaster = planish.Forecaster(planish.Loess(degree=1), "differences")
    np.testing.assert_allclose(forecaster.fit(squares).forecast(3), [900, 961, 1024])


def test_other_regressors_are_left_alone():
    changes = np.arange(30.0) + np.random.default_rng(0).normal(0, 0.3, 30)
    series = changes.cumsum()
    path = planish.Forecaster(LinearRegression(), "differences").fit(series).forecast(20)
    assert np.diff(path).max() > changes.max() + 5


def test_real_skill_still_shows():
    rng = np.random.default_rng(0)
    returns = np.zeros(400)
    for i in range(1, 400):
        returns[i] = 0.8 * returns[i - 1] + rng.normal(0, 0.01)
    series = prices(returns)
    forecaster = planish.Forecaster(planish.SmoothingSpline())
    forecasts = [forecaster.fit(series[end - 250 : end]).forecast()[0] for end in range(250, 401)]
    errors, naive = np.log(forecasts / series[250:]), returns[249:]
    ideal = naive - 0.8 * returns[248:-1]
    assert errors.std() < 1.05 * ideal.std() < 0.8 * naive.std()


def test_the_named_methods_take_a_criterion():
    series = prices(np.random.default_rng(0).normal(0, 0.01, 70))
    methods = {"named": "smoothing-spline", "own": planish.SmoothingSpline(criterion="loo")}
    for criterion, agree in ("loo", True), ("auto", False):
        table = planish.compare(series, methods, window=60, test=10, criterion=criterion).table
        assert (table["vs_naive"]["named"] == table["vs_naive"]["own"]) == agree
    with pytest.raises(ValueError, match="criterion must be one of 'auto', 'loo'"):
        planish.compare(series, criterion="reml")
