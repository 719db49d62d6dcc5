"""Smoothing and penalised splines."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline, make_smoothing_spline

from designs import sample
from oracles.splines import penalized_spline, smoothing_spline
from planish import PenalizedSpline, SmoothingSpline
from stored import stored

R = stored("splines.csv")
both = pytest.mark.parametrize("spline", [SmoothingSpline, PenalizedSpline])
LAMS = [0, 1e-9, 1e-3, 1, 1e5, 1e14, np.inf]


def small(kind):
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0, 10, 20))
    if kind == "near ties":
        x[[1, 9, 10, 19]] = x[[0, 8, 8, 18]] + [1e-12, 1e-12, 1e-9, 1e-12]
    elif kind == "ties":
        x = x.round()
    elif kind == "gap":
        x[10:] += 30
    return x, np.sin(x) + 0.3 * rng.normal(size=20), rng.lognormal(size=20)


def assert_close(actual, expected, tolerance=1e-8):
    assert_allclose(
        actual, expected, rtol=tolerance, atol=tolerance * max(1, 1e-5 * np.abs(expected).max())
    )


def compare(model, oracle, x, lam, derivatives):
    at = np.r_[x[:-1], np.linspace(-5.03, x.max() + 5, 23)]
    assert_close(model.predict(at), oracle.predict(at))
    assert_allclose(model.leverage_, oracle.leverage, atol=1e-9)
    assert_close(model.loo_residuals_, oracle.loo_residuals, 1e-7)
    if lam >= 1e-3:
        for order in range(1, derivatives + 1):
            assert_close(model.derivative(at, order), oracle.predict(at, order))
        errors = model.predict(at, return_std=True)[1]
        assert_allclose(errors, model.sigma_ * np.sqrt(oracle.variance(at)), rtol=1e-7)
        for order in range(1, 2 if isinstance(model, SmoothingSpline) else derivatives + 1):
            errors = model.derivative(at, order, return_std=True)[1]
            assert_close(errors, model.sigma_ * np.sqrt(oracle.variance(at, order)), 1e-6)
        squares = (model._model.sample_weight * model.residuals_**2).sum()
        assert model.sigma_**2 == pytest.approx(squares / (len(x) - oracle.leverage.sum()))


@pytest.mark.parametrize("lam", LAMS)
@pytest.mark.parametrize("kind", ["plain", "near ties", "ties", "gap"])
def test_smoothing_spline_against_high_precision(kind, lam):
    x, y, w = small(kind)
    model = SmoothingSpline(lam, errors="independent").fit(x, y, w)
    compare(model, smoothing_spline(x, y, w, lam), x, lam, 3)


@pytest.mark.parametrize("lam", LAMS)
@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("plain", (8, 3, 2)),
        ("plain", (9, 1, 4)),
        ("plain", (10, 5, 1)),
        ("near ties", (8, 2, 3)),
        ("ties", (17, 3, 2)),
        ("gap", (14, 3, 2)),
    ],
)
def test_penalized_spline_against_high_precision(kind, shape, lam):
    x, y, w = small(kind)
    options = dict(zip(("n_basis", "degree", "penalty_order"), shape, strict=True))
    model = PenalizedSpline(lam, errors="independent", **options).fit(x, y, w)
    compare(model, penalized_spline(x, y, w, lam, **options), x, lam, shape[1])


@pytest.mark.parametrize("kind", ["near ties", "ties"])
def test_reml_scores(kind):
    x, y, w = small(kind)
    lams = [1e-3, 0.1, 10, 1e6]
    for model, oracle in (
        (SmoothingSpline(lams, criterion="reml"), lambda lam: smoothing_spline(x, y, w, lam)),
        (
            PenalizedSpline(lams, n_basis=12, criterion="reml"),
            lambda lam: penalized_spline(x, y, w, lam, 12, 3, 2),
        ),
    ):
        scores = model.fit(x, y, w).selection_.scores
        assert_allclose(
            20 * np.diff(scores), np.diff([oracle(lam).reml() for lam in lams]), atol=1e-8
        )


def test_a_million_random_points_against_even_knots():
    x, y = sample("uniform", 1_000_000)
    knots = np.r_[[0] * 3, np.linspace(0, 10, 400), [10] * 3]
    design = BSpline.design_matrix(x, knots, 3)
    nodes, weights = np.polynomial.legendre.leggauss(2)
    half = (knots[4] - knots[3]) / 2
    points = (knots[3:-4, None] + half * (1 + nodes)).ravel()
    second = BSpline(knots, np.eye(402), 3)(points, 2)
    penalty = second.T @ (second * np.tile(half * weights, 399)[:, None])
    coefficients = np.linalg.solve((design.T @ design).toarray() + 10 * penalty, design.T @ y)
    fitted = SmoothingSpline(10).fit(x, y).predict(x)
    assert np.abs(fitted - design @ coefficients).max() < 1e-4 * y.std()


def test_scipy_over_several_blocks_of_sites():
    x, y = sample("even", 3000)
    w, at = np.random.default_rng(0).lognormal(size=3000), np.linspace(0, x[-1], 777)
    model, theirs = (
        SmoothingSpline(0.5, errors="independent").fit(x, y, w),
        make_smoothing_spline(x, y, w, 0.5),
    )
    assert_allclose(model.predict(at), theirs(at), atol=1e-9)
    assert_allclose(model.derivative(at, 2), theirs(at, 2), atol=1e-7)
    assert_allclose(
        model.predict(x, return_std=True)[1] ** 2, model.sigma_**2 * model.leverage_ / w
    )


@pytest.mark.parametrize("df", [5, 20])
def test_r_smooth_spline(df):
    model = SmoothingSpline(df=R[f"df_{df}"][0]).fit(R["even"], R["y"], R["w"])
    # R's penalty has 0.3330 in place of 1/3.
    assert_allclose(model.predict(R["at"]), R[f"smooth_{df}"], atol=5e-4)


def test_mgcv():
    same_df = PenalizedSpline(df=R["ps_df"][0], n_basis=20, errors="independent")
    same_df.fit(R["x"], R["y"], R["w"])
    value, error = same_df.predict(R["at"], return_std=True)
    assert_allclose(value, R["ps"], atol=1e-7)
    assert_allclose(error, R["ps_se"], rtol=1e-6)
    by_reml = PenalizedSpline(n_basis=20, criterion="reml").fit(R["x"], R["y"], R["w"])
    assert_allclose(by_reml.predict(R["at"]), R["ps"], atol=1e-4)


@both
@pytest.mark.parametrize("df", [2, 2.001, 7.5, 39.9, 40])
def test_df_in_place_of_lam(spline, df):
    x, y = sample("even", 40 if spline is SmoothingSpline else 400)
    model = spline(df=df).fit(x, y)
    assert model.df_ == pytest.approx(df, abs=1e-8)
    assert_allclose(spline(model.lam_).fit(x, y).fitted_, model.fitted_, atol=1e-12)


@both
@pytest.mark.parametrize("jitter", [0, 1e-9])
def test_ties_give_the_fit_to_group_means(spline, jitter):
    rng = np.random.default_rng(0)
    sites, counts = np.arange(9.0), np.array([1, 1, 1, 40, 1, 1, 1, 1, 1])
    x, y = np.repeat(sites, counts), rng.normal(size=48)
    means = np.bincount(x.astype(int), y) / counts
    fitted = spline(0.5).fit(x + jitter * rng.random(48), y).predict(sites)
    assert_allclose(fitted, spline(0.5).fit(sites, means, counts).fitted_, atol=1e-7)


@both
@pytest.mark.parametrize("criterion", ["gcv", "loo", "aicc", "reml"])
def test_obvious_answers(spline, criterion):
    model, i = spline(criterion=criterion), np.arange(200.0)
    assert_allclose(model.fit([1, 3], [2, 6]).predict([0, 2, 9]), [0, 4, 18], atol=1e-9)
    assert_allclose(model.fit([1, 1, 3, 3], [1, 3, 5, 7]).predict([0, 2]), [0, 4], atol=1e-9)
    assert_allclose(model.fit([0, 1, 3], [1, 2, 4]).predict([2, 5]), [3, 6])
    assert_allclose(model.fit(i, 2 * i).predict([-50, 1000]), [-100, 2000])
    assert model.df_ < 2.1
    assert_allclose(model.fit(i, np.sin(i / 30)).fitted_, np.sin(i / 30), atol=1e-4)


def test_gcv_follows_a_fast_noiseless_wave():
    i = np.arange(300.0)
    assert_allclose(SmoothingSpline().fit(i, np.sin(i / 2)).fitted_, np.sin(i / 2), atol=1e-3)


@pytest.mark.parametrize("criterion", ["gcv", "reml"])
@pytest.mark.parametrize("seed", range(20))
def test_near_duplicates_do_not_lure_it_into_interpolating(seed, criterion):
    x, y = sample("uniform", 60, seed)
    model = SmoothingSpline(criterion=criterion).fit(np.r_[x, x[:3] + 1e-9], np.r_[y, y[:3]])
    assert model.df_ < 32


@both
def test_to_scipy(spline):
    x, y = sample("tied", 300)
    model, at = spline().fit(x, y), np.linspace(-200, 200, 999)
    assert_allclose(model.to_scipy()(at), model.predict(at), atol=1e-9)
    assert_allclose(model.to_scipy()(at, 1), model.derivative(at), atol=1e-9)
    dates = pd.Timestamp("1970-02-01") + pd.to_timedelta(x, "D")
    assert_allclose(spline().fit(dates, y).to_scipy()(at + 31), model.predict(at), atol=1e-8)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SmoothingSpline(-1), "lam must be zero or more; got -1"),
        (SmoothingSpline(df=21), "df must be from 2 to 20 on these data; got 21"),
        (SmoothingSpline(1, df=3), "lam must be left at 'auto' when df is given"),
        (PenalizedSpline(n_basis=3), "n_basis must be from 4 to 10000; got 3"),
        (PenalizedSpline(degree=0), "degree must be from 1 to 5; got 0"),
        (PenalizedSpline(penalty_order=5), "penalty_order must be from 1 to 4; got 5"),
    ],
)
def test_bad_options(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*sample("uniform", 20))


@both
def test_one_predictor_only(spline):
    with pytest.raises(ValueError, match="X must be one predictor for a spline; got 2 columns"):
        spline().fit(np.ones((5, 2)), np.ones(5))
