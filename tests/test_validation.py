"""Metrics and cross-validation."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    TimeSeriesSplit,
    cross_val_predict,
)

import planish
from designs import sample
from planish.metrics import diebold_mariano, mape, mase
from planish.model_selection import GapSplit, cross_validate, select
from stored import stored

X, Y = sample("uniform", 60)


def test_mape_and_mase():
    assert mape([100, -200], [110, -190]) == 7.5
    assert mase([7, 9], [8, 12], [1, 0, 5, np.nan, 9, 4], period=2) == 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: mape([1, 0], [1, 1]),
            "actual must not be zero, since MAPE divides by it; got 0 at position 1",
        ),
        (lambda: mape([1, 2], [1, np.nan]), "forecast must be finite; got nan at position 1"),
        (lambda: mape([1, 2], [1]), "same length"),
        (lambda: mape([], []), "at least one value"),
        (lambda: mase([1], [2], [3, 3, 3]), "history must be finite, and change"),
        (lambda: diebold_mariano([1, 2], [1, 2], [2, 3], horizon=2), "horizon must be below"),
    ],
)
def test_bad_metric_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(("power", "loss"), [(1, "absolute"), (2, "squared")])
@pytest.mark.parametrize("horizon", [1, 4])
def test_diebold_mariano_against_r(horizon, power, loss):
    r = stored("diebold_mariano.csv")
    test = diebold_mariano(r["actual"], r["first"], r["second"], horizon, loss)
    assert_allclose(test, [r[f"{part}_{horizon}_{power}"][0] for part in ("statistic", "p")])


def test_diebold_mariano_with_a_negative_variance():
    zeros = np.zeros(20)
    assert 0 < diebold_mariano(zeros, np.tile([0, 2.0], 10), zeros + 1.4, horizon=2).p_value < 1


@pytest.mark.parametrize(
    "model", [planish.KernelRegression(0.4), planish.KNNRegression(5), planish.SmoothingSpline(0.3)]
)
def test_the_shortcut_equals_refits(model):
    y = np.where(np.arange(60) == 7, np.nan, Y)
    quick, slow = cross_validate(model, X, y), cross_validate(model, X, y, LeaveOneOut())
    assert quick.score == pytest.approx(slow.score)
    assert_allclose(np.delete(quick.predictions, 7), np.delete(slow.predictions, 7), atol=1e-9)


@pytest.mark.parametrize("form", [list, pd.Series, pl.Series, lambda x: pd.DataFrame({"a": x})])
@pytest.mark.parametrize("model", [LinearRegression(), planish.Loess()])
@pytest.mark.parametrize("cv", [4, KFold(3, shuffle=True, random_state=0)])
def test_folds_agree_with_scikit_learn(model, cv, form):
    expected = cross_val_predict(model, X[:, None], Y, cv=cv)
    found = cross_validate(model, form(X), Y, cv, lambda actual, predicted: max(actual - predicted))
    assert_allclose(found.predictions, expected)
    assert found.score == pytest.approx(max(Y - expected))


def test_rows_that_are_never_held_out_and_groups():
    found = cross_validate(planish.Loess(), X, Y, TimeSeriesSplit(10, test_size=1), "mae")
    assert_array_equal(np.isnan(found.predictions), np.arange(60) < 50)
    assert found.score == pytest.approx(np.abs(found.predictions - Y)[50:].mean())
    groups = np.arange(60) % 3
    expected = cross_val_predict(planish.Loess(), X, Y, cv=GroupKFold(3), groups=groups)
    assert_allclose(
        cross_validate(planish.Loess(), X, Y, GroupKFold(3), groups=groups).predictions, expected
    )


def test_a_gap_keeps_autocorrelation_from_undersmoothing():
    noise = np.convolve(np.random.default_rng(0).normal(size=304), np.ones(5), "valid")
    t, grid = np.arange(300), {"bandwidth": [0.5, 1, 2, 10, 30, 100]}
    plain = select(planish.KernelRegression(), t, noise, grid)
    gapped = select(planish.KernelRegression(), t, noise, grid, GapSplit(gap=5))
    assert plain.best_params["bandwidth"] <= 1
    assert gapped.best_params["bandwidth"] >= 10


def test_gap_around_folds():
    train, test = list(GapSplit(3, gap=1).split(np.arange(9)))[1]
    assert (list(train), list(test)) == ([0, 1, 7, 8], [3, 4, 5])
    with pytest.raises(ValueError, match="gap must be small enough"):
        list(GapSplit(3, gap=9).split(np.arange(9)))


def test_select_keeps_refused_candidates():
    model, cv = planish.ExactRBFNetwork(ridge=0), TimeSeriesSplit(5, test_size=1)
    x = np.random.default_rng(0).permutation(40)
    found = select(model, x, 5 + np.sin(x / 3), {"spread": [0.2, 1.5, 500]}, cv, "mape")
    assert found.best_params == {"spread": 1.5}
    assert found.best_estimator.spread_ == 1.5
    assert found.best_score == found.table["score"].min()
    assert "too wide" in found.table["error"][2]
    with pytest.raises(ValueError, match="no candidate could be scored: spread 500 is too wide"):
        select(model, X, Y, {"spread": [500]})
