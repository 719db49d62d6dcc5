"""k-NN regression on one predictor."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsRegressor

from designs import DESIGNS, queries, sample
from oracles.knn import POWERS, knn_matrix
from planish import KNNRegression


@pytest.mark.parametrize("weights", POWERS)
@pytest.mark.parametrize("k", [1, 2, 9, 120, 200])
@pytest.mark.parametrize("design", DESIGNS)
def test_against_the_definition(design, k, weights):
    x, y = sample(design, 200)
    w = np.where(np.arange(200) % 50 == 0, 1e12, np.random.default_rng(0).lognormal(size=200))
    model, at = KNNRegression(k, weights=weights).fit(x, y, w), queries(x)
    assert_allclose(model.predict(at), knn_matrix(x, at, k, weights, w) @ y, atol=1e-10)
    assert_allclose(model.leverage_, np.diag(knn_matrix(x, x, k, weights, w)), atol=1e-10)
    others = knn_matrix(x, x, k, weights, w, leave_out=True)
    assert_allclose(model.loo_residuals_, y - others @ y, atol=1e-10)


@pytest.mark.each_module
@pytest.mark.parametrize("weights", POWERS)
@pytest.mark.parametrize("design", DESIGNS)
def test_rows_of_one_weight_score_and_vary_by_the_definition(design, weights):
    x, y = sample(design, 150)
    ks = [2, 7, 60, 149]
    matrices = [knn_matrix(x, x, k, weights, leave_out=True) for k in ks]
    found = KNNRegression(ks, weights=weights, criterion="loo").fit(x, y).selection_
    assert_allclose(found.scores, [np.mean((y - matrix @ y) ** 2) for matrix in matrices])
    matrices = [knn_matrix(x, x, k, weights) for k in ks]
    gcv = [np.mean((y - m @ y) ** 2) / (1 - np.diag(m).mean()) ** 2 for m in matrices]
    assert_allclose(
        KNNRegression(ks, weights=weights, criterion="gcv").fit(x, y).selection_.scores, gcv
    )
    model, at = KNNRegression(9, weights=weights, errors="independent").fit(x, y), queries(x)
    errors = model.sigma_ * np.linalg.norm(knn_matrix(x, at, 9, weights).astype(float), axis=1)
    assert_allclose(model.predict(at, return_std=True)[1], errors)


def test_a_few_large_k_are_scored_by_whole_fits():
    x, y = sample("tied", 1500)
    ks = [5, 700, 1200]
    scores = [np.mean(KNNRegression(k).fit(x, y).loo_residuals_ ** 2) for k in ks]
    assert_allclose(KNNRegression(ks, criterion="loo").fit(x, y).selection_.scores, scores)


def test_scikit_learn():
    x, y = sample("uniform", 3000)
    at = queries(x)[:, None]
    for k in (5, 700):
        theirs = KNeighborsRegressor(k).fit(x[:, None], y).predict(at)
        assert_allclose(KNNRegression(k).fit(x, y).predict(at), theirs, atol=1e-12)


def test_tied_distances_in_any_row_order():
    x, y = np.array([0, 1, 1, 3, 3, 6, 8]), np.array([0, 10, 20, 30, 60, 5, 5])
    for seed in range(5):
        order = np.random.default_rng(seed).permutation(7)
        assert KNNRegression(2).fit(x[order], y[order]).predict([2]) == pytest.approx(30)


@pytest.mark.parametrize("weights", POWERS)
def test_ties_lost_to_rounding(weights):
    i, y = np.arange(200.0), sample("even", 200)[1]
    model = KNNRegression(4, weights=weights)
    assert_allclose(model.fit(i / 24 - 3, y).fitted_, model.fit(i, y).fitted_, atol=1e-12)


def test_distances_on_large_x():
    x, y = 1.75e9 + np.arange(100), sample("even", 100)[1]
    assert_array_equal(KNNRegression(1).fit(x, y).predict(x[::-1]), y[::-1])


@pytest.mark.parametrize("k", [0, 2.5, 21, [3, 20]])
def test_bad_k(k):
    with pytest.raises(ValueError, match="k must be a whole number from 1 to the number of"):
        KNNRegression(k, criterion="loo").fit(*sample("uniform", 20))


@pytest.mark.parametrize("criterion", ["loo", "gcv", "aicc"])
@pytest.mark.parametrize(("design", "noise"), [("uniform", 3), ("tied", 1), ("even", 1e3)])
def test_large_k_are_scored_by_fits_of_their_own(design, noise, criterion):
    x, y = sample(design, 10_500, noise=noise)
    w = np.random.default_rng(0).uniform(0.5, 2, len(x))
    found = KNNRegression(criterion=criterion).fit(x, y, w).selection_
    assert_array_equal(found.values[:256], np.arange(1, 257))
    assert found.exact.all()
    ks = np.union1d(found.values, np.geomspace(256, len(x) - 1, 300).round())
    dense = KNNRegression(ks, criterion=criterion).fit(x, y, w).selection_
    assert_allclose(found.scores, dense.scores[np.isin(ks, found.values)], rtol=1e-9)
    assert found.best_score - dense.best_score < 1e-3 * (
        1 if criterion == "aicc" else dense.best_score
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_noisy_score_does_not_end_the_search_early(seed):
    x, y = sample("uniform", 5001, seed, noise=30)
    scored = np.arange(5001) % 50 == 0
    found, dense = (
        KNNRegression(k).fit(x, y, score_weight=scored).selection_
        for k in ("auto", np.geomspace(1, 5000, 200).round())
    )
    assert found.best_score < 1.001 * dense.best_score


@pytest.mark.each_module
@pytest.mark.parametrize("weights", ["linear", "quadratic"])
@pytest.mark.parametrize("k", [1, 2, 37, 301])
@pytest.mark.parametrize("digits", [3, 15])
def test_means_alone_agree_with_those_that_have_errors(digits, k, weights):
    rng = np.random.default_rng(k)
    x = rng.permutation(np.unique(rng.uniform(size=600).round(digits)))[:301]
    model = KNNRegression(k, weights=weights).fit(x, rng.normal(size=301))
    points = np.r_[x, (x[1:] + x[:-1]) / 2, -3, 5]
    assert_allclose(model.predict(points), model.predict(points, return_std=True)[0], atol=1e-12)
