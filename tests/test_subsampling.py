"""Searches that score a subsample of large data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from designs import DESIGNS, sample, sample_several
from oracles.knn import knn_matrix
from planish import ExactRBFNetwork, KernelRegression, KNNRegression, Loess, RBFNetwork


def wave(n):
    x = np.linspace(0, 1, n)
    return x, np.sin(12 * x) + np.random.default_rng(0).normal(0, 0.3, n)


def score_of(model, scored):
    return np.average(model.loo_residuals_**2, weights=scored)


@pytest.mark.parametrize("model", [KNNRegression(), KernelRegression(), Loess("auto")])
def test_a_few_scored_rows_all_count(model):
    X, y = sample_several("uniform", 70_000, 3)
    scored = np.arange(70_000) % 2000 == 7
    model.set_params(criterion="loo").fit(X, y, score_weight=scored)
    assert not model.selection_.exact.any()
    assert_allclose(model.selection_.best_score, score_of(model, scored), rtol=1e-8)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_few_scored_rows_of_knn_on_awkward_designs(design):
    x, y = sample(design, 400_000)
    scored = np.arange(400_000) % 80_000 == 7
    model = KNNRegression(weights="linear", criterion="loo").fit(x, y, score_weight=scored)
    assert not model.selection_.exact.any()
    errors = [
        y[i] - knn_matrix(np.delete(x, i), x[[i]], model.k_, "linear") @ np.delete(y, i)
        for i in np.flatnonzero(scored)
    ]
    assert_allclose(model.selection_.best_score, np.mean(np.square(errors)), rtol=1e-8)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_few_scored_rows_of_loess_on_awkward_designs(design):
    X, y = sample_several(design, 12_000)
    scored = np.arange(12_000) % 600 == 7
    model = Loess([0.01, 0.3], criterion="loo").fit(X, y, score_weight=scored)
    assert_allclose(model.selection_.best_score, score_of(model, scored), rtol=1e-8)


def test_a_grid_is_screened_only_on_enough_scored_rows():
    x, y = sample("lognormal", 100_000)
    assert not KernelRegression().fit(x, y).selection_.exact.all()
    scored = np.arange(100_000) % 2000 == 7
    assert KernelRegression().fit(x, y, score_weight=scored).selection_.exact.all()


@pytest.mark.parametrize("phase", [0, 1])
@pytest.mark.parametrize(
    ("model", "n"),
    [
        (KNNRegression(weights="linear"), 100_000),
        (RBFNetwork(), 40_000),
        (ExactRBFNetwork(ridge="auto"), 2400),
    ],
)
def test_score_weights_with_the_period_of_the_subsample(model, n, phase):
    x, y = wave(n)
    scored = np.arange(n) % 2 == phase
    model.set_params(criterion="loo").fit(x, y, score_weight=scored)
    assert not model.selection_.exact.all()
    assert_allclose(model.selection_.best_score, score_of(model, scored), rtol=0.1)
    assert np.abs(model.fitted_ - np.sin(12 * x)).mean() < 0.03


def test_a_network_is_not_tuned_on_one_day_of_the_week():
    x, y = wave(70_000)
    y += 3 * np.sin(200 * x) * (np.arange(70_000) % 7 == 0)
    model = RBFNetwork(criterion="loo").fit(x, y)
    assert_allclose(model.selection_.best_score, score_of(model, None), rtol=0.1)


@pytest.mark.parametrize("model", [KNNRegression(), KernelRegression([0.05, 0.1])])
def test_uneven_chances_do_not_bias_the_score(model):
    X, y = sample_several("uniform", 70_000, 3)
    heavy = X[:, 0] > np.quantile(X[:, 0], 0.9)
    y += np.random.default_rng(1).normal(0, 1, len(y)) * heavy
    scored = np.where(heavy, 9.0, 1.0)
    model.set_params(criterion="gcv").fit(X, y, score_weight=scored)
    gcv = np.average(model.residuals_**2, weights=scored) / (1 - model.df_ / len(y)) ** 2
    assert_allclose(model.selection_.best_score, gcv, rtol=0.2)


def test_the_order_of_tied_rows_does_not_matter():
    rng = np.random.default_rng(0)
    X, y = sample_several("uniform", 100_000, 3)
    X, y, w = X.round(1), y.round(1), rng.integers(1, 4, len(y))
    order = rng.permutation(len(y))
    first = KNNRegression().fit(X, y, w).selection_
    second = KNNRegression().fit(X[order], y[order], w[order]).selection_
    assert not first.exact.all()
    assert_allclose(first.scores, second.scores, rtol=1e-9)
