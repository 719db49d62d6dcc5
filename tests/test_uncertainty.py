"""The textbook's standard errors and intervals, derivatives and the summary."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import clone

from designs import DESIGNS, queries, sample, sample_several
from oracles.local import COMPACT, Local
from oracles.spline_kernel import spline_kernel_matrix
from oracles.steadying import SteadyLocal
from planish import (
    ExactRBFNetwork,
    KernelRegression,
    KNNRegression,
    Loess,
    PenalizedSpline,
    RBFNetwork,
    SmoothingSpline,
)
from stored import stored


@pytest.mark.parametrize("name", ["plain", "weighted"])
def test_r_loess(name):
    r = stored("loess.csv")
    model = Loess(0.4, errors="independent").fit(
        r["x"], r["y"], r["w"] if name == "weighted" else None
    )
    assert_allclose(model.predict(r["at"], return_std=True)[1], r[f"{name}_se"], rtol=1e-9)
    assert_allclose(
        [model.sigma_, model.df_], [r[f"{name}_sigma"][0], r[f"{name}_df"][0]], rtol=1e-9
    )


def test_r_loess_with_three_predictors():
    r = stored("several.csv")
    x = np.c_[r["a"], r["b"], r["c"]]
    model = Loess(0.6, errors="independent").fit(x, r["y"], r["w"])
    assert_allclose(model.predict(1.1 * x, return_std=True)[1], r["three_se"], rtol=1e-9)
    assert model.sigma_ == pytest.approx(r["three_sigma"][0], rel=1e-9)


def assert_follows_matrix(model, y, w, matrix, at, rows, kept=slice(None), deviations=None):
    dof = (1 - 2 * np.diag(matrix) + (matrix**2).sum(axis=1))[kept].sum()
    sigma = np.sqrt((w * (y - matrix @ y) ** 2)[kept].sum() / dof)
    errors = sigma * (np.sqrt((rows**2 / w).sum(axis=1)) if deviations is None else deviations)
    assert model.sigma_ == pytest.approx(sigma, rel=1e-8)
    assert_allclose(model.predict(at, return_std=True)[1], errors, rtol=1e-7)
    lower, upper = model.predict_interval(at, 0.9, "prediction")
    assert_allclose(
        (upper - lower) / 2, stats.t.ppf(0.95, dof) * np.hypot(errors, sigma), rtol=1e-7
    )


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("design", DESIGNS)
def test_local_fits_on_awkward_designs(design, degree):
    x, y = sample(design, 260)
    w, at = np.random.default_rng(0).lognormal(size=260), queries(x, 20)
    kernel = list(COMPACT)[(len(design) + degree) % 5]
    width = np.subtract(*np.quantile(x, [0.9, 0.1])) / 9
    for estimator, options in (
        (Loess, {"span": 0.5, "kernel": kernel}),
        (Loess, {"span": 0.1}),
        (KernelRegression, {"bandwidth": width, "kernel": "gaussian"}),
    ):
        oracle = SteadyLocal(x, y, weights=w, degree=degree, **options)
        model = estimator(degree=degree, errors="independent", **options).fit(x, y, w)
        assert_follows_matrix(
            model, y, w, oracle.matrix(x).astype(float), at, None, deviations=oracle.deviations(at)
        )


@pytest.mark.parametrize("predictors", [1, 2])
def test_robust_fit_keeps_its_weights_and_leaves_out_rejected_rows(predictors):
    x, y = sample_several("uniform", 250, predictors)
    y[::25] += 50
    w = np.random.default_rng(0).uniform(0.5, 2, 250)
    oracle = Local(x, y, weights=w, span=0.4, degree=2, robust_iterations=3)
    model = Loess(0.4, robust_iterations=3, errors="independent").fit(x, y, w)
    matrix = oracle.matrix(x).astype(float)
    assert_follows_matrix(model, y, w, matrix, x, matrix, oracle.robustness > 0)
    assert model.sigma_ < 0.5


@pytest.mark.parametrize("design", ["uniform", "grid"])
@pytest.mark.parametrize(
    ("model", "predictors"),
    [
        (KernelRegression(0.03, kernel="spline"), 1),
        (KernelRegression(0.7, degree=1), 2),
        (KNNRegression(7), 1),
        (KNNRegression(7, weights="quadratic"), 1),
        (KNNRegression(7, weights="linear"), 2),
        (ExactRBFNetwork(0.7, ridge=0.1), 1),
        (ExactRBFNetwork(0.7, ridge=0.1), 2),
    ],
)
def test_against_an_explicit_smoother_matrix(model, predictors, design):
    x, y = sample_several(design, 70, predictors)
    w, at = np.random.default_rng(0).lognormal(size=70), 1.13 * x
    both = np.array([clone(model).fit(x, unit, w).predict(np.r_[x, at]) for unit in np.eye(70)]).T
    model.set_params(errors="independent")
    assert_follows_matrix(model.fit(x, y, w), y, w, both[:70], at, both[70:])


@pytest.mark.parametrize(
    ("model", "predictors", "order"),
    [
        (Loess(0.3), 1, 1),
        (Loess(0.9, degree=3), 1, 2),
        (KernelRegression(0.7, degree=1), 1, 1),
        (Loess(0.6), 2, 1),
        (ExactRBFNetwork(0.7, ridge=0.1), 1, 2),
        (ExactRBFNetwork(0.7, ridge=0.1), 2, 1),
    ],
)
def test_errors_of_derivatives_against_an_explicit_matrix(model, predictors, order):
    x, y = sample_several("uniform", 90, predictors)
    w, at = np.random.default_rng(0).lognormal(size=90), 1.05 * x[:30]
    shares = np.array([clone(model).fit(x, unit, w).derivative(at, order) for unit in np.eye(90)])
    model.set_params(errors="independent").fit(x, y, w)
    expected = model.sigma_ * np.sqrt((shares.T**2 @ (1 / w)).T)
    assert_allclose(model.derivative(at, order, return_std=True)[1], expected, rtol=1e-6)


@pytest.mark.parametrize("bandwidth", [0.01, 2])
def test_spline_kernel_over_several_blocks(bandwidth):
    x, y = sample("uniform", 641)
    w, at = np.random.default_rng(0).lognormal(size=641), np.linspace(-1, 11, 300)
    model = KernelRegression(bandwidth, kernel="spline", errors="independent").fit(x, y, w)
    rows, others = (spline_kernel_matrix(x, points, bandwidth, w) for points in (x, at))
    assert_follows_matrix(model, y, w, rows, at, others)


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (Loess(0.5), lambda x: x * x),
        (Loess(0.5, robust_iterations=3), lambda x: x * x),
        (KernelRegression(0.2, degree=1), lambda x: 2 * x),
        (KernelRegression(0.1, kernel="spline"), np.ones_like),
        (KNNRegression(25, weights="linear"), np.ones_like),
        (SmoothingSpline(100), lambda x: 2 * x),
        (PenalizedSpline(1e-4, n_basis=8), lambda x: x**3),
        (RBFNetwork(6, spread=0.4, ridge=1e-6), np.ones_like),
        (ExactRBFNetwork(0.4, ridge=0.01), np.ones_like),
    ],
)
def test_intervals_cover(model, truth):
    rng = np.random.default_rng(0)
    x, at = rng.uniform(-1, 1, 120), np.linspace(-0.9, 0.9, 15)
    model.set_params(errors="independent")
    covered = []
    for _ in range(600):
        model.fit(x, truth(x) + rng.normal(0, 0.3, 120))
        for kind, target in (("confidence", truth(at)), ("prediction", rng.normal(truth(at), 0.3))):
            lower, upper = model.predict_interval(at, kind=kind)
            covered.append(np.mean((lower < target) & (target < upper)))
    assert_allclose(np.reshape(covered, (-1, 2)).mean(axis=0), 0.95, atol=0.02)


@pytest.mark.parametrize(
    "model", [ExactRBFNetwork(0.3, ridge=0), SmoothingSpline(0), KNNRegression(1)]
)
def test_an_interpolating_fit_has_no_residual_variance(model):
    model.set_params(errors="independent").fit(np.arange(20), sample("even", 20)[1])
    assert np.isnan(model.sigma_)
    assert "none: the fit interpolates" in model.summary()
    with pytest.raises(ValueError, match="this fit interpolates the data"):
        model.predict_interval([1.5])


def test_bad_intervals():
    model = Loess().fit(*sample("uniform", 30))
    with pytest.raises(ValueError, match=r"level must be between 0 and 1, such as 0\.95; got 95"):
        model.predict_interval([1], 95)
    with pytest.raises(ValueError, match="kind must be one of 'confidence', 'prediction'"):
        model.predict_interval([1], kind="tolerance")


@pytest.mark.parametrize("design", ["uniform", "lognormal", "tied", "offset"])
@pytest.mark.parametrize("span", [0.03, 0.4])
def test_derivatives_of_the_local_polynomial(design, span):
    x, y = sample(design, 1000)
    model, oracle, at = Loess(span, degree=3).fit(x, y), Local(x, y, span=span, degree=3), x[:25]
    for order, factorial in ((1, 1), (2, 2), (3, 6)):
        expected = factorial * (oracle.matrix(at, order) @ y).astype(float)
        assert_allclose(
            model.derivative(at, order), expected, rtol=1e-6, atol=1e-9 * np.abs(expected).max()
        )


@pytest.mark.parametrize(
    "model",
    [
        Loess(),
        KernelRegression(9, degree=2),
        SmoothingSpline(1e-3),
        PenalizedSpline(1e-6),
        RBFNetwork(),
        ExactRBFNetwork(),
    ],
)
def test_derivatives_are_per_day_for_dates(model):
    days = np.arange(0, 100, 0.5)
    dates = pd.Timestamp("2020") + pd.to_timedelta(days, "D")
    model.fit(dates, 0.01 * days**2)
    assert_allclose(model.derivative(dates[50:150]), 0.02 * days[50:150], rtol=1e-3)
    assert_allclose(model.derivative(dates[50:150], 2), 0.02, rtol=1e-2)


@pytest.mark.parametrize(
    "model", [Loess(), Loess(surface="interpolate"), RBFNetwork(40), ExactRBFNetwork()]
)
def test_gradients_are_in_the_callers_units(model):
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2)) * [1, 1000]
    model.fit(x, x[:, 0] ** 2 + x[:, 0] * x[:, 1] / 1000)
    at = np.r_[x[:20] / 2, [[np.nan, 0]]]
    expected = np.c_[2 * at[:, 0] + at[:, 1] / 1000, at[:, 0]]
    assert_allclose(model.derivative(at) * [1, 1000], expected, atol=1e-2)
    with pytest.raises(ValueError, match="order must be 1 with several predictors; got 2"):
        model.derivative(at, 2)


@pytest.mark.parametrize(
    ("model", "order", "message"),
    [
        (Loess(), 0, "order must be at least 1; got 0"),
        (Loess(), 3, "order must be at most the degree of the local polynomial, 2; got 3"),
        (KernelRegression(), 1, "degree of the local polynomial, 0"),
        (KNNRegression(), 1, "has no derivative"),
        (SmoothingSpline(), 4, "at most 3"),
        (PenalizedSpline(degree=1), 2, "at most the degree of the spline, 1"),
    ],
)
def test_derivatives_that_a_model_lacks(model, order, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*sample("uniform", 30)).derivative([1], order)


def test_summary():
    x, y = sample("uniform", 200)
    y[3] = np.nan
    model = KernelRegression().fit(x, y)
    lines = {line[:21].strip(): line[21:] for line in model.summary().splitlines()[1:]}
    assert lines["bandwidth"] == f"{model.bandwidth_:.6g}, chosen by AICc"
    assert lines["criterion"] == "AICc, which guards against interpolating noise"
    assert lines["rows"] == "199 used, 1 left out"
    figures = [float(lines[name]) for name in ("df", "sigma", "R²", "leave-one-out MSE")]
    assert_allclose(
        figures,
        [model.df_, model.sigma_, model.score(x, y), np.nanmean(model.loo_residuals_**2)],
        rtol=1e-3,
    )
    assert "for df 7" in SmoothingSpline(df=7).fit(x, y).summary()


@pytest.mark.parametrize("level", [1e-6, 0.5, 0.95, 1 - 1e-9])
@pytest.mark.parametrize(
    ("rows", "dof"), [(5, 0.5), (5, 1.5), (40, 30), (300, 250), (10**5, 99_990)]
)
def test_intervals_take_students_t(level, rows, dof):
    x, y = sample("even", rows)
    model = SmoothingSpline(df=rows - dof, errors="independent").fit(x, y - y[2])
    lower, upper = model.predict_interval(x[2], level)
    error = model.predict(x[2], return_std=True)[1]
    expected = stats.t.isf((1 - level) / 2, rows - model.df_)
    assert_allclose((upper - lower) / (2 * error), expected, rtol=1e-8)
