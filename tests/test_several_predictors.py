"""Local regression and k-NN with several predictors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsRegressor

from designs import assert_exact, sample, sample_several
from oracles.knn import POWERS, knn_matrix
from oracles.local import Local
from oracles.steadying import SteadyLocal
from planish import KernelRegression, KNNRegression, Loess
from stored import stored

R = stored("several.csv")
KINDS = ["uniform", "cauchy", "lognormal", "offset", "grid"]


def near(x, count=25):
    rng = np.random.default_rng(1)
    return np.vstack([x[:count], x[:count] + 0.3 * (rng.permutation(x)[:count] - x[:count])])


@pytest.mark.parametrize("degree", range(3))
@pytest.mark.parametrize("predictors", [2, 3])
@pytest.mark.parametrize("design", KINDS)
@pytest.mark.parametrize(
    "options",
    [
        {"span": 0.3},
        {"span": 0.5, "kernel": "uniform", "scale": False},
        {"span": 2, "kernel": "epanechnikov"},
        {"bandwidth": 1.2, "kernel": "gaussian"},
    ],
)
def test_against_the_definition(options, design, predictors, degree):
    x, y = sample_several(design, 500, predictors)
    w, at = np.random.default_rng(0).lognormal(size=500), near(x)
    oracle = SteadyLocal(x, y, degree=degree, weights=w, **options)
    if "bandwidth" in options:
        # Where a window lacks support, the reference drops terms in order and planish by direction.
        at = at[(np.abs(at - np.median(x, axis=0)) < 3 * oracle.scale).all(axis=1)]
    model = (Loess if "span" in options else KernelRegression)(degree=degree, **options)
    rows = oracle.matrix(at)
    assert_exact(
        model.fit(x, y, w).predict(at),
        oracle.apply(rows),
        y,
        np.abs(rows).sum(axis=1).astype(float),
    )


@pytest.mark.parametrize(
    ("column", "names", "options", "weights"),
    [
        ("two_1", "ab", {"span": 0.4, "degree": 1}, None),
        ("two_2", "ab", {"span": 0.4}, None),
        ("symmetric", "ab", {"span": 0.5, "robust_iterations": 3}, None),
        ("unscaled", "ac", {"span": 0.5, "scale": False}, None),
        ("three", "abc", {"span": 0.6}, R["w"]),
    ],
)
def test_r_loess(column, names, options, weights):
    x = np.column_stack([R[name] for name in names])
    assert_allclose(Loess(**options).fit(x, R["y"], weights).predict(1.1 * x), R[column], atol=1e-8)


@pytest.mark.parametrize("design", ["uniform", "grid"])
@pytest.mark.parametrize(
    "options",
    [
        {"span": 0.25, "degree": 2},
        {"span": 0.25, "degree": 1, "robust_iterations": 2},
        {"span": 0.015, "degree": 0, "robust_iterations": 1},
        {"bandwidth": 0.1, "degree": 0, "kernel": "epanechnikov"},
        {"bandwidth": 0.03, "degree": 0, "kernel": "gaussian"},
    ],
)
def test_diagnostics(options, design):
    x, y = sample_several(design, 150)
    y[::20] += 10
    oracle = Local(x, y, **options)
    model = (Loess if "span" in options else KernelRegression)(**options).fit(x, y)
    matrix = oracle.matrix(x)
    assert_exact(model.fitted_, oracle.apply(matrix), y)
    assert_allclose(model.leverage_, np.diag(matrix).astype(float), atol=1e-8)
    assert_exact(model.loo_residuals_, oracle.loo_residuals(), y)


@pytest.mark.parametrize("model", [Loess(0.4), KernelRegression(0.5, degree=1), KNNRegression(9)])
def test_constant_and_collinear_columns(model):
    x, y = sample("uniform", 300)
    alone = model.set_params(scale=False).fit(x, y).fitted_
    assert_allclose(model.fit(np.c_[x, np.full(300, 1e9)], y).fitted_, alone, atol=1e-8)
    assert_allclose(model.fit(np.c_[0.6 * x, -0.8 * x], y).fitted_, alone, atol=1e-8)


@pytest.mark.parametrize(
    "model", [Loess(0.03), Loess("auto"), KernelRegression(degree=1), KNNRegression()]
)
@pytest.mark.parametrize("design", ["uniform", "grid"])
def test_order_of_rows_and_columns(model, design):
    x, y = sample_several(design, 200)
    x = np.c_[x, x[:, 0] - 2 * x[:, 1]]
    at, order = near(x) + 0.05, np.random.default_rng(0).permutation(200)
    expected = model.fit(x, y).predict(at)
    assert_allclose(
        model.fit(x[order][:, ::-1], y[order]).predict(at[:, ::-1]), expected, atol=1e-6
    )


@pytest.mark.parametrize("seed", range(10))
def test_order_of_columns_between_tight_clusters(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(5, 3))[rng.integers(0, 5, 60)] + 1e-4 * rng.normal(size=(60, 3))
    y, at = rng.normal(size=60), (x[:20] + x[-20:]) / 2
    expected = Loess(0.15).fit(x, y).predict(at)
    assert_allclose(
        Loess(0.15).fit(x[:, ::-1], y).predict(at[:, ::-1]), expected, rtol=1e-4, atol=1e-4
    )


@pytest.mark.parametrize("weights", POWERS)
@pytest.mark.parametrize("k", [1, 6, 110])
@pytest.mark.parametrize(
    ("design", "predictors"),
    [
        *((d, p) for d in KINDS for p in (2, 7)),
        ("clusters", 3),
        ("tightest clusters", 6),
        ("uniform", 12),
    ],
)
def test_knn_against_the_definition(design, predictors, k, weights):
    x, y = sample_several(design, 300, predictors)
    w, at = np.random.default_rng(0).lognormal(size=300), near(x)
    model = KNNRegression(k, weights=weights).fit(x, y, w)
    assert_allclose(model.predict(at), knn_matrix(x, at, k, weights, w) @ y, atol=1e-10)
    assert_allclose(model.loo_residuals_, y - knn_matrix(x, x, k, weights, w, True) @ y, atol=1e-10)


@pytest.mark.parametrize(("design", "predictors"), [("uniform", 3), ("cauchy", 2), ("uniform", 20)])
def test_knn_against_scikit_learn(design, predictors):
    x, y = sample_several(design, 5000, predictors)
    theirs = KNeighborsRegressor(20, algorithm="kd_tree").fit(x, y).predict(x)
    assert_allclose(KNNRegression(20, scale=False).fit(x, y).predict(x), theirs, atol=1e-12)


@pytest.mark.parametrize("far", [1e9, 1e30])
def test_knn_on_distances_that_single_precision_cannot_tell(far):
    x, y = sample_several("uniform", 900, 8)
    x[:200] = 1e4 + 1e-4 * x[:200]
    x[-1] = far
    theirs = KNeighborsRegressor(5, algorithm="kd_tree").fit(x, y).predict(x[:-1])
    assert_allclose(KNNRegression(5, scale=False).fit(x, y).predict(x[:-1]), theirs, atol=1e-12)


@pytest.mark.parametrize("span", [0.3, 0.999])
@pytest.mark.parametrize("design", ["uniform", "cauchy", "clusters", "mostly one value"])
def test_windows_wide_enough_to_be_found_from_a_sample(design, span):
    x, y = sample_several(design, 15_000)
    at = near(x, 10)
    oracle = Local(x, y, span=span, degree=0)
    assert_exact(Loess(span, degree=0).fit(x, y).predict(at), oracle.apply(oracle.matrix(at)), y)


def test_empty_windows_do_not_win_the_search():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(250, 3)), rng.normal(size=250)
    model = KernelRegression(kernel="epanechnikov").fit(x, y)
    assert model.bandwidth_ > 2
    assert np.abs(model.predict(10 * x)).max() <= np.abs(y).max()


def test_a_search_on_large_data_scores_a_subsample():
    x, y = sample_several("uniform", 8000)
    model = KernelRegression().fit(x, y)
    assert not model.selection_.exact.any()
    assert np.mean(model.loo_residuals_**2) < 0.1


@pytest.mark.parametrize(
    ("design", "predictors", "mixing"),
    [("uniform", 2, 0), ("lognormal", 2, 0), ("cauchy", 2, 5), ("uniform", 3, 5)],
)
def test_interpolated_surface(design, predictors, mixing):
    x, y = sample_several(design, 6000, predictors)
    x[:, 1:] += mixing * x[:, :1]
    exact, blended = Loess(0.3).fit(x, y), Loess(0.3, surface="interpolate").fit(x, y)
    errors = np.abs(blended.fitted_ - exact.fitted_)
    assert 0 < errors.mean() < 0.005 * y.std()
    assert errors.max() < 0.06 * y.std()
    assert blended.df_ == pytest.approx(exact.df_, rel=0.03)
    assert_allclose(
        blended.predict(x, return_std=True)[1], exact.predict(x, return_std=True)[1], rtol=0.25
    )
    outside = x.max(axis=0, keepdims=True) + 1
    assert_array_equal(blended.predict(outside), exact.predict(outside))


@pytest.mark.parametrize("seed", range(3))
def test_interpolated_errors_on_clusters(seed):
    rng = np.random.default_rng(seed)
    x = 10 * rng.random((5, 3))[rng.integers(0, 5, 3000)] + rng.normal(0, 0.1, (3000, 3))
    y = np.sin(x).sum(axis=1) + rng.normal(0, 0.3, 3000)
    exact, blended = (
        Loess(surface=kind).fit(x, y).predict(x, True)[1] for kind in ("exact", "interpolate")
    )
    assert_allclose(blended, exact, rtol=0.25)


def test_interpolation_is_exact_with_one_predictor():
    x, y = sample("uniform", 2000)
    assert_array_equal(Loess(surface="interpolate").fit(x, y).fitted_, Loess().fit(x, y).fitted_)


@pytest.mark.parametrize(
    ("model", "predictors", "message"),
    [
        (Loess(degree=3), 2, "degree must be from 0 to 2 with several predictors; got 3"),
        (Loess(degree=2), 30, "at most 256 terms with 30 predictors; got 2, which gives 496"),
        (Loess(surface="interpolate"), 5, "surface must be 'exact' with more than 4 predictors"),
        (KernelRegression(kernel="spline"), 2, "X must be one column with the spline kernel"),
    ],
)
def test_bad_options(model, predictors, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*sample_several("uniform", 50, predictors))
