"""Kernel regression on one predictor."""

import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.nonparametric.kernel_regression import KernelReg

from designs import DESIGNS, assert_exact, queries, sample
from oracles.local import COMPACT, Local
from oracles.spline_kernel import spline_kernel_matrix
from oracles.steadying import SteadyLocal
from planish import KernelRegression


def spread(x):
    return np.subtract(*np.quantile(x, [0.95, 0.05]))


def check(x, y, at, weights=None, **options):
    oracle = SteadyLocal(x, y, weights=weights, **options)
    rows = oracle.matrix(at)
    fitted = KernelRegression(**options).fit(x, y, weights).predict(np.concatenate([at, x]))
    assert_exact(fitted[: len(at)], oracle.apply(rows), y, np.abs(rows).sum(axis=1).astype(float))


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("width", [0.0007, 0.01, 0.13, 30])
@pytest.mark.parametrize("design", DESIGNS)
def test_gaussian(design, width, degree):
    x, y = sample(design, 2500)
    far = np.median(x) + spread(x) * np.array([-40, -2, 1.5, 1000])
    check(
        x,
        y,
        np.r_[queries(x, 20), far],
        bandwidth=width * spread(x),
        degree=degree,
        kernel="gaussian",
    )


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("kernel", COMPACT)
@pytest.mark.parametrize(
    "design", ["uniform", "even", "lognormal", "cauchy", "clusters", "tied", "offset"]
)
def test_compact(design, kernel, degree):
    x, y = sample(design, 1000)
    for width in (0.003, 0.27):
        at = np.r_[queries(x, 12), x.max() + 50 * spread(x)]
        check(x, y, at, bandwidth=width * spread(x), degree=degree, kernel=kernel)


@pytest.mark.parametrize("degree", [0, 1, 3])
@pytest.mark.parametrize("bandwidth", [0.002, 0.2])
def test_gaussian_on_large_data(bandwidth, degree):
    x, y = sample("uniform", 25_000)
    check(x, y, queries(x, 8), bandwidth=bandwidth, degree=degree, kernel="gaussian")


@pytest.mark.each_module
@pytest.mark.parametrize("degree", [0, 1, 3])
@pytest.mark.parametrize("design", ["uniform", "cauchy", "clusters", "tied"])
def test_many_gaussian_queries_agree_with_few(design, degree):
    x, y = sample(design, 3000)
    y[0] = 1e6
    at = np.random.default_rng(1).uniform(*np.quantile(x, [0.01, 0.99]) + np.array([-1, 1]), 30_000)
    model = KernelRegression(0.8, degree=degree, errors="independent").fit(x, y)
    many = np.array(model.predict(at, return_std=True))[:, :300]
    assert_allclose(many, model.predict(at[:300], return_std=True), rtol=1e-9, atol=1e-9)
    if degree:
        assert_allclose(
            model.derivative(at)[:300], model.derivative(at[:300]), rtol=1e-8, atol=1e-8
        )


@pytest.mark.parametrize("degree", range(4))
def test_gaussian_with_wild_weights_or_y(degree):
    x, y = sample("uniform", 3000)
    options = {"bandwidth": 0.2, "degree": degree, "kernel": "gaussian"}
    check(x, y, queries(x), np.where(np.arange(3000) < 9, 1e12, 1), **options)
    spiked = np.where(x == x.min(), 1e12, y)
    at = np.linspace(1.5, 3, 30)
    fitted = KernelRegression(**options).fit(x, spiked).predict(at)
    assert_exact(fitted, Local(x, spiked, **options).predict(at), y)


@pytest.mark.parametrize(("degree", "kind"), [(0, "lc"), (1, "ll")])
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_statsmodels(degree, kind):
    x, y = sample("uniform", 300)
    theirs = KernelReg(y, x, "c", kind, bw=[0.3]).fit()[0]
    assert_allclose(KernelRegression(0.3, degree=degree).fit(x, y).fitted_, theirs, atol=1e-10)


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
@pytest.mark.parametrize("width", [0.002, 0.02, 0.2])
@pytest.mark.parametrize("design", ["uniform", "even", "cauchy", "tied"])
def test_leave_one_out_equals_refits(design, width, kernel, degree):
    x, y = sample(design, 150)
    weights = np.random.default_rng(0).lognormal(size=150)
    options = {"bandwidth": width * spread(x), "kernel": kernel, "degree": degree}
    refits = Local(x, y, weights=weights, **options).loo_residuals()
    assert_exact(y - KernelRegression(**options).fit(x, y, weights).loo_residuals_, y - refits, y)


@pytest.mark.parametrize("width", [0.0003, 0.01, 0.3])
@pytest.mark.parametrize("design", DESIGNS)
def test_spline_kernel(design, width):
    x, y = sample(design, 500)
    weights, bandwidth = np.random.default_rng(0).lognormal(size=500), width * spread(x)
    model = KernelRegression(bandwidth, kernel="spline").fit(x, y, weights)
    at = queries(x)
    assert_exact(model.predict(at), spline_kernel_matrix(x, at, bandwidth, weights) @ y, y)
    matrix = spline_kernel_matrix(x, x, bandwidth, weights)
    assert_exact(model.fitted_, matrix @ y, y)
    assert_allclose(model.leverage_, np.diag(matrix), atol=1e-10)
    assert_exact(
        y - model.loo_residuals_, spline_kernel_matrix(x, x, bandwidth, weights, True) @ y, y
    )


def test_spline_kernel_stays_bounded_in_gaps_and_outside():
    x, y = sample("clusters", 400)
    fitted = KernelRegression(0.05, kernel="spline").fit(x, y).predict(np.linspace(-50, 60, 50_000))
    assert y.min() < fitted.min() < fitted.max() < y.max()


def test_underflow():
    x, y = np.r_[0:10, 100:110], np.repeat([4, 10], 10)
    assert_allclose(KernelRegression(1).fit(x, y).predict([50, 54.5, 200]), [4, 7, 10])


@pytest.mark.parametrize("kernel", ["epanechnikov", "uniform"])
def test_ties_lost_to_rounding(kernel):
    i, y = np.arange(200.0), sample("even", 200)[1]
    whole = KernelRegression(3, kernel=kernel).fit(i, y)
    scaled = KernelRegression(3 / 24, kernel=kernel).fit(i / 24, y)
    assert_allclose(scaled.fitted_, whole.fitted_, atol=1e-12)


@pytest.mark.parametrize("kernel", ["gaussian", "triangular", "spline"])
def test_extreme_bandwidths(kernel):
    x, y = sample("uniform", 200)
    assert_allclose(KernelRegression(1e-300, kernel=kernel).fit(x, y).fitted_, y, atol=1e-14)
    assert_allclose(KernelRegression(1e300, kernel=kernel).fit(x, y).fitted_, y.mean())


@pytest.mark.parametrize(
    "duration", [datetime.timedelta(hours=36), np.timedelta64(36, "h"), pd.Timedelta("36h")]
)
def test_bandwidth_as_a_duration(duration):
    dates, y = pd.date_range("2020", periods=50), sample("even", 50)[1]
    assert KernelRegression(duration).fit(dates, y).bandwidth_ == 1.5
    assert list(KernelRegression([duration, 2 * duration]).fit(dates, y).selection_.values) == [
        1.5,
        3,
    ]
    with pytest.raises(
        ValueError, match="bandwidth must be a number unless X is one column of dates"
    ):
        KernelRegression(duration).fit(range(50), y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": -1}, "bandwidth must be above zero and finite; got -1"),
        ({"kernel": "spline", "degree": 1}, "degree must be 0 with the spline kernel; got 1"),
        ({"kernel": "box"}, "kernel must be one of"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        KernelRegression(**options).fit(*sample("uniform", 20))
