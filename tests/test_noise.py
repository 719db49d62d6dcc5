"""What is found in the noise, and how the automatic criterion uses it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import planish
from models import AUTOMATIC, each_automatic, rms
from noises import NOISES, arma

X = np.linspace(0, 1, 1500)
WAVE = np.sin(7 * X)


def found(x, y, weights=None):
    return planish.SmoothingSpline().fit(x, y, weights).noise_


@pytest.mark.parametrize("n", [20, 150, 1500])
@pytest.mark.parametrize("kind", ["independent", "heavy tails"])
def test_plain_noise_shows_neither_correlation_nor_a_changing_size(kind, n):
    rng = np.random.default_rng(0)
    designs = rng.uniform(0, 1, (60, n))
    noises = [found(x, np.sin(7 * x) + 0.3 * NOISES[kind](rng, n)) for x in designs]
    assert sum(noise.correlation != 0 for noise in noises) <= 2
    assert sum(noise.size_varies for noise in noises) <= 2


@pytest.mark.parametrize("rows", [1500, 150_000])
@pytest.mark.parametrize("correlation", [0.4, 0.7, 0.9])
def test_the_correlation_and_the_size_are_measured(correlation, rows):
    x = np.linspace(0, 1, rows)
    noise = found(x, np.sin(7 * x) + 0.3 * arma(np.random.default_rng(0), rows, [correlation]))
    assert noise.correlation == pytest.approx(correlation, abs=0.08)
    assert_allclose(noise.sd([0.1, 0.9]), 0.3, rtol=0.15)


@pytest.mark.parametrize("trouble", ["gaps", "ties", "weights", "outliers", "shuffled dates"])
def test_correlation_is_found_in_untidy_series(trouble):
    rng = np.random.default_rng(0)
    x, noise, weights = X, 0.3 * arma(rng, len(X), [0.7]), None
    y = WAVE + noise
    if trouble == "gaps":
        y[(rng.random(len(x)) < 0.15) | (abs(x - 0.5) < 0.05)] = np.nan
    elif trouble == "ties":
        x, y = x.repeat(2), y.repeat(2) + rng.normal(0, 0.05, 2 * len(x))
    elif trouble == "weights":
        weights = np.where(x < 0.5, 1, 25)
        y = WAVE + noise / np.sqrt(weights)
    elif trouble == "outliers":
        y[::97] += 8
    else:
        order = rng.permutation(len(x))
        x, y = pd.bdate_range("2010", periods=len(x))[order], y[order]
    model = planish.SmoothingSpline().fit(x, y, weights)
    assert model.noise_.correlation == pytest.approx(0.68, abs=0.1)
    assert not model.noise_.size_varies
    assert model.df_ < 15
    assert "correlated (0." in model.summary()


@pytest.mark.parametrize("predictors", [1, 3])
def test_the_size_follows_x(predictors):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (3000, predictors))
    sd = 0.1 + x[:, -1] ** 2
    noise = planish.KNNRegression().fit(x, rng.normal(np.sin(3 * x[:, 0]), sd)).noise_
    assert noise.size_varies
    assert rms(np.log(noise.sd(x) / sd)) < 0.12


def test_the_noise_of_a_fit_outlives_the_next_fit():
    model = planish.Loess().fit(X, WAVE + arma(np.random.default_rng(0), len(X)))
    noise, before = model.noise_, model.noise_.sd(0.5)
    model.fit(X, 100 * model.data_.y)
    assert noise.sd(0.5) == before


@each_automatic
@pytest.mark.parametrize("kind", ["AR(1)", "AR(2)", "moving average", "AR(1) plus white"])
def test_correlated_noise_is_smoothed_away(make, kind):
    y = WAVE + 0.3 * NOISES[kind](np.random.default_rng(0), len(X))
    model = make().fit(X[:900], y[:900])
    assert rms(model.fitted_ - WAVE[:900]) < 0.15
    assert model.selection_.criterion == "cp"
    assert "neighbours correlate by 0." in model.summary()


@pytest.mark.parametrize("name", ["loess", "kernel", "smoothing", "penalized"])
@pytest.mark.parametrize(
    "truth",
    [
        sum(3 * np.exp(-(((X - at) / 0.005) ** 2)) for at in (0.2, 0.3, 0.75)),
        2.0 * (np.sin(15 * X) > 0),
        np.sin(200 * X),
    ],
    ids=["peaks", "steps", "cycles"],
)
def test_sharp_features_are_not_taken_for_noise(name, truth):
    y = truth + np.random.default_rng(0).normal(0, 0.2, len(X))
    model, by_gcv = (AUTOMATIC[name](criterion=score).fit(X, y) for score in ("auto", "gcv"))
    assert model.selection_.correlation == 0
    assert rms(model.fitted_ - truth) < 1.15 * rms(by_gcv.fitted_ - truth)


@pytest.mark.parametrize("name", [name for name in AUTOMATIC if name != "exact-rbf"])
def test_prices_are_followed_in_their_large_swings(name):
    wti = planish.datasets.load("wti")["2005":]
    model = AUTOMATIC[name]().fit(wti.index, wti)
    assert model.score(wti.index, wti) > 0.9
    assert model.df_ < len(wti) / 20


def test_a_short_seasonal_series_is_followed_but_not_interpolated():
    months = planish.datasets.load("co2").resample("MS").mean()[-144:]
    assert 48 < planish.SmoothingSpline().fit(months.index, months).df_ < 0.8 * 144


def test_a_forecaster_takes_the_noise_as_independent():
    prices = planish.datasets.load("wti").dropna()[-600:].to_numpy()
    assert planish.SmoothingSpline().fit(np.arange(600), prices).selection_.correlation > 0
    forecaster = planish.Forecaster(planish.SmoothingSpline(), regressor="time").fit(prices)
    assert forecaster.estimator_.selection_.correlation == 0
