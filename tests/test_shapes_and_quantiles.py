"""Monotone, convex, periodic and quantile curves."""

import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from models import rms
from oracles import additive as oracle
from planish import AdditiveModel, PenalizedSpline
from planish.terms import Factor, Smooth

SHAPES = [("increasing",), ("decreasing",), ("convex",), ("concave",)]
SHAPES += [
    (slope, bend) for slope in ("increasing", "decreasing") for bend in ("convex", "concave")
]
LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]


def wavy(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, n)
    return x, np.sin(8 * x) + x + rng.normal(0, 0.3, n)


def assert_has_shape(curve, shape, rounding=1e-8):
    assert (oracle.shape_rows(len(curve), shape) @ curve).min() > -rounding * (1 + np.ptp(curve))


@pytest.mark.parametrize("lam", [1e-3, 1, 1e4])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_against_a_quadratic_programme(shape, lam):
    x, y = wavy(150)
    root = np.sqrt(lam) * oracle.differences(20)
    expected = oracle.shaped(oracle.b_splines(x, 20), root, y, oracle.shape_rows(20, shape))
    assert_allclose(
        PenalizedSpline(lam, n_basis=20, shape=shape).fit(x, y).fitted_, expected, atol=1e-6
    )


@pytest.mark.parametrize("options", [{}, {"family": "poisson"}, {"quantile": [0.2, 0.25, 0.9]}])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_hold_everywhere_whatever_the_data(shape, options):
    x, y = wavy(300)
    model = PenalizedSpline(shape=shape, **options).fit(x**4, np.exp(y).round())
    curves = model.predict(np.linspace(-0.5, 1.5, 400))
    for curve in np.atleast_2d(np.log(curves) if "family" in options else curves.T):
        # A quantile's predictions are rounded, so that those which rest on tied y equal them.
        assert_has_shape(curve, shape, 1e-7 if "quantile" in options else 1e-8)


def test_data_that_contradict_a_shape_give_their_mean():
    x = np.linspace(0, 1, 200)
    y = np.random.default_rng(0).normal(-3 * x, 0.1)
    model = PenalizedSpline(shape="increasing").fit(x, y)
    assert_allclose(model.fitted_, y.mean(), atol=1e-6)
    assert model.df_ == pytest.approx(1, abs=0.01)


def test_an_increasing_binomial_spline_calibrates_a_classifier():
    rng = np.random.default_rng(0)
    score = rng.beta(2, 5, 5000)
    chance = expit(4 * np.tanh(4 * score - 1.5))
    model = PenalizedSpline(family="binomial", shape="increasing").fit(
        score, rng.random(5000) < chance
    )
    lower, upper = model.predict_interval(score)
    assert rms(model.fitted_ - chance) < 0.015
    assert np.mean((lower > 0) & (lower < chance) & (chance < upper) & (upper < 1)) > 0.9
    step = (model.predict(score + 1e-6) - model.predict(score - 1e-6)) / 2e-6
    assert_allclose(model.derivative(score), step, atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"quantile": 0.8}])
def test_a_period_has_no_seam(options):
    x, y = wavy(500)
    model, at = PenalizedSpline(period=0.785, **options).fit(x, y), np.linspace(0, 0.785, 50)
    for shift in -0.785, 7.85:
        assert_allclose(model.predict(at + shift), model.predict(at), atol=1e-7)
    for order in 1, 2:
        assert_allclose(*model.derivative([-1e-9, 1e-9], order), rtol=1e-5)
    assert_allclose(model.to_scipy()(at - 3), model.predict(at - 3), atol=1e-7)


@pytest.mark.parametrize(
    ("period", "days"), [("year", 365.2425), ("7D", 7), (pd.Timedelta("36h"), 1.5)]
)
def test_a_period_of_dates(period, days):
    rng = np.random.default_rng(0)
    time = rng.uniform(0, 1500, 800)
    dates, truth = (
        pd.Timestamp("2020") + pd.to_timedelta(time, "D"),
        np.sin(2 * np.pi * time / days),
    )
    assert (
        rms(PenalizedSpline(period=period).fit(dates, rng.normal(truth, 0.3)).fitted_ - truth)
        < 0.05
    )


@pytest.mark.parametrize("lam", [0.1, 30])
@pytest.mark.parametrize("level", [0.1, 0.5, 0.95])
def test_quantiles_against_a_convex_programme(level, lam):
    x, y = wavy(60)
    expected = oracle.penalized_quantile(
        oracle.b_splines(x, 10), np.sqrt(lam) * oracle.differences(10), y, level
    )
    assert_allclose(
        PenalizedSpline(lam, n_basis=10, quantile=level).fit(x, y).fitted_, expected, atol=1e-5
    )


@pytest.mark.parametrize("shape", [(), ("increasing",), ("decreasing", "convex")])
@pytest.mark.parametrize("rows", [200, 2500])
def test_quantiles_against_a_linear_programme(rows, shape):
    x, y = wavy(rows)
    weights = np.random.default_rng(0).uniform(0.5, 2, rows)
    model = PenalizedSpline(0, n_basis=10, quantile=0.8, shape=shape or None).fit(x, y, weights)
    constraints = oracle.shape_rows(10, shape) if shape else np.zeros((1, 10))
    least = oracle.least_check_loss(oracle.b_splines(x, 10), y, 0.8, weights, constraints)
    assert oracle.check_loss(model.residuals_, 0.8, weights) == pytest.approx(least, rel=1e-7)


@pytest.mark.parametrize("kind", ["skewed and growing", "rounded", "mostly zero"])
def test_the_share_of_new_rows_below_each_quantile(kind):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 2000)
    draw = {
        "skewed and growing": lambda: np.sin(6 * x) + (0.2 + x) * rng.gamma(2, size=len(x)),
        "rounded": lambda: rng.normal(3 * x).round(),
        "mostly zero": lambda: rng.exponential(size=len(x)) * (rng.random(len(x)) < 0.4),
    }[kind]
    shares = []
    for _ in range(12):
        curves, new = PenalizedSpline(quantile=LEVELS).fit(x, draw()).predict(x), draw()[:, None]
        shares.append([new < curves, new <= curves])
    below, at_or_below = np.mean(shares, axis=0).reshape(2, 5, -1, 5).mean(axis=2) - LEVELS
    assert max(below.mean(axis=0).max(), -at_or_below.mean(axis=0).min()) < 0.02
    assert max(below.max(), -at_or_below.min()) < (0.05 if kind != "rounded" else 0.07)


def test_bands_of_a_quantile_cover():
    rng, x, held = np.random.default_rng(0), np.linspace(0, 1, 1000), []
    truth = np.sin(6 * x) + 1.2816 * (0.2 + 0.4 * x)
    for _ in range(60):
        model = PenalizedSpline(quantile=0.9).fit(x, rng.normal(np.sin(6 * x), 0.2 + 0.4 * x))
        lower, upper = model.predict_interval(x)
        held.append((lower < truth) & (truth < upper))
    assert 0.9 < np.mean(held) < 0.99


def test_the_median_ignores_outliers():
    x, y = wavy(500)
    y[::10] += 1e4
    assert rms(PenalizedSpline(quantile=0.5).fit(x, y).fitted_ - np.sin(8 * x) - x) < 0.1


def test_quantiles_never_cross_and_keep_their_order():
    x, y = wavy(80)
    model, at = PenalizedSpline(quantile=[0.55, 0.45, 0.5]).fit(x, y), np.linspace(-3, 4, 500)
    curves, errors = model.predict(at, return_std=True)
    assert (np.diff(curves[:, [1, 2, 0]]) >= 0).all()
    assert curves.shape == errors.shape == model.derivative(at).shape == (500, 3)
    assert_array_equal(copy.deepcopy(model).predict_interval(at), model.predict_interval(at))
    assert [text.get_text() for text in model.plot().get_legend().get_texts()] == [
        "data",
        "45 to 55%",
        "50%",
    ]


def test_an_additive_quantile_with_a_shape_a_period_and_a_factor():
    rng = np.random.default_rng(0)
    x = np.c_[rng.uniform(0, 1, (3000, 2)), rng.integers(0, 3, 3000)]
    middle = np.sqrt(x[:, 0]) + np.sin(2 * np.pi * x[:, 1]) + x[:, 2]
    terms = [Smooth(0, shape="increasing"), Smooth(1, period=1), Factor(2)]
    model = AdditiveModel(terms, quantile=[0.1, 0.9]).fit(x, rng.normal(middle, 0.5))
    assert rms(model.predict(x) - middle[:, None] - [-0.641, 0.641]) < 0.07
    assert model.derivative(x, 0).min() > -1e-7
    assert model.terms_.loc[0.9, "p_value"].max() < 1e-6


def test_a_given_df_with_a_family():
    x, y = wavy(300)
    assert PenalizedSpline(df=6, family="gamma").fit(x, np.exp(y)).df_ == pytest.approx(6, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": 1, "shape": "increasing"}, "a curve that has a shape and repeats is constant"),
        ({"quantile": 0.5, "family": "poisson"}, "a quantile assumes no distribution"),
        ({"shape": ("convex", "concave")}, "shape must not hold opposites"),
        ({"shape": "rising"}, "shape must be one of 'increasing'"),
        ({"quantile": 50}, "quantile must be between 0 and 1; got 50"),
        ({"quantile": [0.5, 0.5]}, "a list of different ones"),
        ({"period": -1}, "period must be above zero"),
        ({"period": "7D"}, "period must be a number, or on dates a duration"),
        ({"period": 1, "criterion": "gcv"}, "criterion must be 'auto' or 'reml'"),
        ({"period": 1, "lam": [1, 2]}, "lam must be one number or 'auto'"),
    ],
)
def test_options_that_conflict(options, message):
    with pytest.raises(ValueError, match=message):
        PenalizedSpline(**options).fit(*wavy(50))


@pytest.mark.parametrize("seed", range(5))
def test_an_outer_quantile_bends_where_the_noise_grows_from_nothing(seed):
    age = np.repeat(np.arange(0, 22, 2.0), 50)
    middle, spread = 40 + 5 * age + 0.15 * age**2, 1 + 0.14 * age**2
    weight = np.random.default_rng(seed).normal(middle, spread)
    early = PenalizedSpline(quantile=0.95).fit(age, weight).predict(age)[age <= 8]
    assert_allclose(early, (middle + 1.645 * spread)[age <= 8], rtol=0.12)


@pytest.mark.parametrize("shape", ["fan", "burst", "exponential"])
def test_an_outer_quantile_follows_noise_of_very_unequal_size(shape):
    even, age = np.linspace(0, 1, 600), np.repeat(np.arange(0, 22, 2.0), 50)
    x, middle, spread = {
        "fan": (age, 40 + 5 * age + 0.15 * age**2, 1 + 0.14 * age**2),
        "burst": (even, 3 * even**2, 0.1 + np.exp(-60 * (even - 0.5) ** 2)),
        "exponential": (even, np.exp(4 * even), 0.2 * np.exp(4 * even)),
    }[shape]
    errors = []
    for seed in range(40):
        y = np.random.default_rng(seed).normal(middle, spread)
        fitted = PenalizedSpline(quantile=0.95).fit(x, y).predict(x)
        errors.append(np.sqrt(np.mean(((fitted - middle) / spread - 1.645) ** 2)))
    assert np.mean(errors) < 0.32
    assert max(errors) < 0.9
