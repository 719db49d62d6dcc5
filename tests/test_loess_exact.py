"""LOESS on one predictor against the definition."""

import numpy as np
import pytest

import planish
from designs import DESIGNS, assert_exact, queries, sample
from oracles.local import COMPACT, Local
from oracles.steadying import SteadyLocal


def check(x, y, at, weights=None, **options):
    oracle = SteadyLocal(x, y, weights=weights, **options)
    rows = oracle.matrix(at)
    fitted = planish.Loess(**options).fit(x, y, weights).predict(np.concatenate([at, x]))
    assert_exact(fitted[: len(at)], oracle.apply(rows), y, np.abs(rows).sum(axis=1).astype(float))


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("span", [0.01, 0.1, 0.3, 0.5, 1.5])
@pytest.mark.parametrize("design", DESIGNS)
def test_awkward_designs(design, span, degree):
    x, y = sample(design, 2500)
    check(x, y, queries(x), span=span, degree=degree)


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("kernel", COMPACT)
@pytest.mark.parametrize("design", ["uniform", "even", "cauchy", "tighter clusters", "tied"])
def test_kernels(design, kernel, degree):
    x, y = sample(design, 1000)
    for span in (0.03, 0.45):
        check(x, y, queries(x, 20), span=span, degree=degree, kernel=kernel)


@pytest.mark.parametrize("design", ["uniform", "cauchy", "clusters"])
def test_large_data(design):
    x, y = sample(design, 40_000)
    check(x, y, queries(x, 8), span=0.3, degree=2)


@pytest.mark.each_module
@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("trouble", ["none", "ties", "offset", "wild y", "heavy rows"])
def test_wide_windows_that_share_their_sums(trouble, degree):
    x, y = sample("uniform", 60_000)
    x, weights = {"ties": x.round(5), "offset": x + 1e6}.get(trouble, x), np.ones(len(x))
    order = x.argsort()
    # These lie just outside the windows of the rows that are checked.
    beyond = order[[14_700, 45_300]]
    if trouble == "wild y":
        y[beyond] = 1e12
    if trouble == "heavy rows":
        weights[beyond] = 1e12
    fitted = planish.Loess(0.5, degree=degree).fit(x, y, weights).predict(x)
    oracle = Local(x, y, weights=weights, span=0.5, degree=degree)
    rows = order[[3, 29_950, 30_050]]
    assert fitted[rows] == pytest.approx(oracle.predict(x[rows]), rel=1e-10, abs=1e-10)


WEIGHTS = {
    "scattered": lambda rng, x: 10 ** rng.uniform(-6, 6, len(x)),
    "sloping": lambda rng, x: 10 ** (1.2 * x),
    "step": lambda rng, x: np.where(x < 4, 1e-6, 1e6),
    "few heavy": lambda rng, x: np.where(rng.random(len(x)) < 0.003, 1e12, 1.0),
}


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("span", [0.01, 0.3])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_weights_over_twelve_orders(kind, span, degree):
    x, y = sample("uniform", 2500)
    weights = WEIGHTS[kind](np.random.default_rng(2), x)
    check(x, y, queries(x), weights, span=span, degree=degree)


@pytest.mark.parametrize("span", [0.005, 0.2])
def test_a_huge_y_leaves_no_trace_outside_its_windows(span):
    x, y = sample("uniform", 5000)
    spiked = y.copy()
    spiked[np.argmin(np.abs(x - 3))] = 1e12
    far = np.abs(x - 3) > 7.5 * span
    clean, dirty = (planish.Loess(span).fit(x, values).predict(x) for values in (y, spiked))
    np.testing.assert_allclose(dirty[far], clean[far], rtol=0, atol=1e-12)


def test_a_large_level_of_y_costs_no_digits():
    x, y = sample("lognormal", 5000)
    y = (y + 1e7) - 1e7
    low, high = (planish.Loess(0.2, degree=3).fit(x, y + level).predict(x) for level in (0, 1e7))
    np.testing.assert_allclose(high - 1e7, low, rtol=0, atol=4e-9)


@pytest.mark.parametrize(("span", "degree"), [(0.02, 1), (0.03, 2), (0.4, 1), (0.4, 2)])
@pytest.mark.parametrize("design", ["uniform", "cauchy", "clusters", "tied", "mostly one value"])
def test_robustness(design, span, degree):
    x, y = sample(design, 250)
    y[::17] += np.random.default_rng(3).normal(0, 30, len(y[::17]))
    oracle = Local(x, y, span=span, degree=degree, robust_iterations=2)
    model = planish.Loess(span, degree=degree, robust_iterations=2).fit(x, y)
    matrix = oracle.matrix(x)
    assert_exact(model.fitted_, oracle.apply(matrix), y)
    np.testing.assert_allclose(
        model.robustness_weights_, oracle.robustness.astype(float), atol=1e-7
    )
    np.testing.assert_allclose(model.leverage_, np.diag(matrix).astype(float), atol=1e-7)


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize("span", [0.01, 0.03, 0.5])
@pytest.mark.parametrize("design", ["uniform", "even", "cauchy", "clusters", "tied"])
def test_leverage_and_leave_one_out(design, span, degree):
    x, y = sample(design, 200)
    weights = np.random.default_rng(4).lognormal(size=len(x))
    oracle = Local(x, y, span=span, degree=degree, weights=weights)
    model = planish.Loess(span, degree=degree).fit(x, y, weights)
    leverage = np.diag(oracle.matrix(x)).astype(float)
    np.testing.assert_allclose(model.leverage_, leverage, rtol=0, atol=1e-9)
    assert model.df_ == pytest.approx(leverage.sum())
    assert_exact(model.loo_residuals_, oracle.loo_residuals(), y)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 9])
def test_very_few_rows(n):
    x, y = sample("uniform", n)
    for degree in range(4):
        check(x, y, np.linspace(-3, 13, 9), span=0.9, degree=degree)


@pytest.mark.parametrize("kernel", ["uniform", "tricube"])
def test_a_window_follows_the_tie_rule_of_the_fit(kernel):
    x, y = 0.1 * np.arange(30) + 7, np.arange(30.0) ** 2
    for neighbors, at in ((8, x[12]), (6, x[12] + 0.05), (2, x[12] + 0.05), (5, 0)):
        model = planish.Loess(neighbors=neighbors, degree=0, kernel=kernel).fit(x, y)
        weights = model.window(at)[1]
        assert weights @ y / weights.sum() == pytest.approx(model.predict(at)[0])
