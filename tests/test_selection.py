"""The search for the smoothing."""

import io
import sys
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import planish
from designs import sample
from planish import (
    KernelRegression,
    KNNRegression,
    Loess,
    PenalizedSpline,
    SmoothingSpline,
    _progress,
)


def bandwidths(x, count=400):
    return np.geomspace(np.median(np.diff(np.unique(x))) / 4, 20 * np.ptp(x), count)


def counts(x, count=400):
    return np.unique(np.geomspace(4, len(x) - 1, count).round())


SEARCHES = {
    "loess": (
        Loess("auto", criterion="loo"),
        "span",
        lambda x, *n: np.r_[counts(x, *n) / len(x), 1, 2, 50],
    ),
    "gaussian": (KernelRegression(criterion="loo"), "bandwidth", bandwidths),
    "local linear": (KernelRegression(degree=1, criterion="loo"), "bandwidth", bandwidths),
    "epanechnikov": (
        KernelRegression(kernel="epanechnikov", degree=1, criterion="loo"),
        "bandwidth",
        bandwidths,
    ),
    "spline kernel": (KernelRegression(kernel="spline", criterion="loo"), "bandwidth", bandwidths),
    "smoothing spline": (
        SmoothingSpline(criterion="loo"),
        "lam",
        lambda x, *n: bandwidths(x, *n) ** 4 * len(x) / np.ptp(x),
    ),
    "penalized spline": (
        PenalizedSpline(n_basis=40, criterion="loo"),
        "lam",
        lambda x, count=400: np.geomspace(1e-4, 1e9, count),
    ),
    "knn": (KNNRegression(criterion="loo"), "k", counts),
    "weighted knn": (KNNRegression(weights="linear", criterion="loo"), "k", counts),
}
each_search = pytest.mark.parametrize(
    ("model", "name", "grid"), SEARCHES.values(), ids=list(SEARCHES)
)


def having(model, **options):
    return clone(model).set_params(**options)


def two_scales(n, seed):
    """Its score has one minimum that follows the ripple and one that smooths it away."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    return x, np.sin(x / 2) + rng.uniform(0.1, 0.3) * np.sin(9 * x) + 0.4 * rng.normal(size=n)


@each_search
@pytest.mark.parametrize("criterion", ["loo", "gcv", "aicc"])
@pytest.mark.parametrize("design", ["uniform", "tied"])
def test_scores_follow_their_definitions(model, name, grid, criterion, design):
    x, y = sample(design, 120)
    w, v = np.random.default_rng(0).lognormal(size=(2, 120))
    values = grid(x, 12)[4:9]
    found = having(model, criterion=criterion, **{name: values}).fit(x, y, w, v).selection_
    expected = []
    for value in values:
        fit = having(model, **{name: value}).fit(x, y, w)
        mean_square = np.average(fit.residuals_**2, weights=v)
        scores = {
            "loo": np.average(fit.loo_residuals_**2, weights=v),
            "gcv": mean_square / (1 - fit.df_ / 120) ** 2,
            "aicc": np.log(mean_square) + 1 + 2 * (fit.df_ + 1) / (120 - fit.df_ - 2),
        }
        expected.append(scores[criterion])
    assert_allclose(found.scores, expected, rtol=1e-9)
    assert (found.criterion, found.best_value) == (criterion, values[np.argmin(expected)])


@each_search
@pytest.mark.parametrize("criterion", ["loo", "aicc"])
@pytest.mark.parametrize("n", [40, 400, 2500])
@pytest.mark.parametrize("kind", ["two scales", "uniform", "lognormal", "even", "tied", "noise"])
def test_auto_is_as_good_as_a_dense_grid(model, name, grid, kind, n, criterion):
    if kind == "two scales":
        x, y = two_scales(n, n)
    else:
        x, y = sample("uniform", n, noise=1e3) if kind == "noise" else sample(kind, n)
    dense = having(model, criterion=criterion, **{name: grid(x)}).fit(x, y).selection_.best_score
    found = having(model, criterion=criterion).fit(x, y).selection_.best_score
    assert found <= (dense * 1.001 if criterion == "loo" else dense + 0.001)


@each_search
@pytest.mark.parametrize("design", ["uniform", "lognormal", "cauchy", "clusters"])
def test_auto_on_few_rows(model, name, grid, design):
    for seed in range(8):
        x, y = sample(design, 30, seed)
        dense = having(model, **{name: grid(x, 150)}).fit(x, y).selection_.best_score
        assert clone(model).fit(x, y).selection_.best_score <= dense * 1.001


@pytest.mark.parametrize(
    ("design", "n", "seed"), [("cauchy", 700, 0), ("lognormal", 4000, 3), ("cauchy", 4000, 1)]
)
def test_narrow_dips_that_an_isolated_row_makes(design, n, seed):
    x, y = sample(design, n, seed, noise=0.05)
    found, dense = (
        KernelRegression(h, degree=1, criterion="loo").fit(x, y).selection_
        for h in ("auto", bandwidths(x))
    )
    assert found.best_score <= dense.best_score * 1.001


@each_search
def test_auto_on_data_large_enough_to_subsample(model, name, grid):
    x, y = two_scales(100_000, 0)
    fit = clone(model).fit(x, y)
    values = getattr(fit, f"{name}_") * np.array([0.25, 0.5, 0.7, 1.4, 2])
    nearby = having(model, **{name: values.round() if name == "k" else values}).fit(x, y)
    assert np.mean(fit.loo_residuals_**2) <= nearby.selection_.best_score * 1.001


@each_search
@pytest.mark.parametrize("design", ["uniform", "even"])
def test_the_unit_of_x_changes_nothing(model, name, grid, design):
    x, y = sample(design, 300)
    fitted = clone(model).fit(x, y).fitted_
    for unit in (0.01, 86_400):
        assert_allclose(clone(model).fit(x * unit, y).fitted_, fitted, atol=1e-7)


@each_search
def test_degenerate_data(model, name, grid):
    assert_allclose(clone(model).fit(np.arange(30), np.full(30, 2.5)).predict([3.3, 40]), 2.5)
    assert_allclose(clone(model).fit([1, 1, 1], [1, 2, 6]).predict([1, 5]), 3)
    assert np.isfinite(clone(model).fit([1, 2], [1, 2]).predict([0, 1.5])).all()


def test_empty_windows_do_not_win():
    x, y = sample("uniform", 250, noise=1e3)
    model = KernelRegression(kernel="epanechnikov").fit(x, y)
    assert model.df_ < 15
    assert np.isfinite(model.predict([-5, 15])).all()


def test_score_weight_steers_only_the_choice():
    x = np.linspace(0, 10, 1000)
    y = np.where(x < 5, np.sin(12 * x), 0) + np.random.default_rng(0).normal(0, 0.2, 1000)
    calm = KernelRegression().fit(x, y, score_weight=x > 7)
    assert calm.bandwidth_ > 5 * KernelRegression().fit(x, y).bandwidth_
    assert_allclose(calm.fitted_, KernelRegression(calm.bandwidth_).fit(x, y).fitted_)


def test_a_warning_when_the_best_candidate_is_at_an_end():
    x, y = sample("uniform", 300)
    with pytest.warns(planish.EdgeWarning, match="the best bandwidth, 2, is at an end"):
        assert KernelRegression([5, 2, 3]).fit(x, y).selection_.at_edge
    with warnings.catch_warnings(action="error"):
        assert not KernelRegression([0.001, 0.2, 3]).fit(x, y).selection_.at_edge
        KernelRegression().fit(x, np.ones(300))
        assert KernelRegression(0.2).fit(x, y).selection_ is None


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    KernelRegression(np.geomspace(0.01, 1, 1000), n_jobs=1).fit(*sample("uniform", 10_000))
    assert ("Fitting KernelRegression:" in screen.getvalue()) == terminal
