"""Forecast intervals, the other metrics of `compare`, and the size of its test."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

import planish
from planish import Forecaster, compare
from planish.metrics import diebold_mariano, mase

WTI = planish.datasets.load("wti").dropna()
WALK = np.random.default_rng(0).normal(size=3000).cumsum()


def test_coverage_on_oil():
    result = compare(WTI, {"knn": planish.KNNRegression(40)}, test=600, level=0.95)
    assert 0.92 <= result.table["coverage"]["knn"] <= 0.98
    expected = Forecaster(planish.KNNRegression(40)).fit(WTI[-251:-1]).forecast_interval()
    assert_allclose(result.forecasts[["lower", "upper"]].iloc[-1], np.ravel(expected))


@pytest.mark.parametrize("regressor", ["differences", "levels"])
def test_the_width_of_a_random_walk(regressor):
    lower, upper = (
        Forecaster(LinearRegression(), regressor, lags=2).fit(WALK).forecast_interval(200)
    )
    assert_allclose((upper - lower) / 2, 1.96 * np.sqrt(np.arange(1, 201)), rtol=0.35)


def test_the_width_follows_recent_changes():
    stormy = np.r_[WALK[:-30], WALK[-31] + 4 * (WALK[-30:] - WALK[-31])]
    calm, wide = (
        np.ptp(Forecaster(planish.Loess(), "differences").fit(y).forecast_interval())
        for y in (WALK, stormy)
    )
    assert 2.5 < wide / calm < 5


@pytest.mark.parametrize("regressor", ["returns", "differences", "levels", "time"])
@pytest.mark.parametrize("series", [WTI[:12], np.full(30, 5.0)], ids=["short", "constant"])
def test_little_to_go_on(series, regressor):
    forecaster = Forecaster(planish.Loess(degree=1), regressor).fit(series)
    lower, upper = forecaster.forecast_interval(3)
    assert ((lower <= forecaster.forecast(3)) & (forecaster.forecast(3) <= upper)).all()
    assert (upper - lower < 30).all()


@pytest.mark.parametrize("metric", ["mae", "rmse", "mase"])
def test_series_with_zeros(metric):
    series = WALK[:80] - WALK[78]
    result = compare(series, ["knn-uniform"], window=60, test=20, metric=metric)
    forecasts = result.forecasts.groupby("method")["forecast"]
    score = {
        "mae": lambda forecast: np.abs(forecast - series[60:]).mean(),
        "rmse": lambda forecast: np.sqrt(np.mean((forecast - series[60:]) ** 2)),
        "mase": lambda forecast: mase(series[60:], forecast, series[:60]),
    }[metric]
    expected = forecasts.agg(score)
    row = result.table.loc["knn-uniform"]
    assert_allclose(
        row[[metric, "vs_naive"]], expected["knn-uniform"] / np.array([1, expected["naive"]])
    )
    assert np.isnan(row["mape"])
    assert result.plot().get_xlabel() == metric.upper()


@pytest.mark.parametrize("horizon", [1, 5, 10, 30])
def test_a_true_null_is_seldom_rejected(horizon):
    walks = np.random.default_rng(horizon).normal(size=(1500, 2, 80 + horizon)).cumsum(axis=2)
    errors = walks[..., horizon:] - walks[..., :-horizon]
    p = [diebold_mariano(np.zeros(80), *pair, horizon, "absolute").p_value for pair in errors]
    assert 0.015 < np.mean(np.array(p) < 0.05) < 0.07
