"""The conversions of docs/migrating.md, and the differences that it warns of."""

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess as statsmodels_lowess

import planish
from stored import stored

R = stored("migrating.csv")
X, Y = R["x"], R["y"]


def test_r_takes_a_local_mean_where_a_window_is_narrow():
    x = R["skewed"]
    distances = np.abs(x[:, None] - x)
    weights = np.clip(1 - (distances / np.sort(distances)[:, [35]]) ** 3, 0, 1) ** 3
    spreads = np.array([np.sqrt(np.cov(x, aweights=row, ddof=0)) for row in weights])
    is_narrow = spreads <= 0.001 * np.ptp(x)
    mean, line = (planish.lowess(x, Y, 0.3, degree=d, robust_iterations=0) for d in (0, 1))
    assert_allclose(R["lowess_skewed"], np.where(is_narrow, mean, line), atol=1e-6)
    assert np.abs(R["lowess_skewed"] - line).max() > 0.3 * Y.std()


def test_r_caps_the_span_at_one():
    assert_allclose(planish.lowess(X, Y, 1, robust_iterations=0), R["lowess_wide"], atol=1e-6)
    assert not np.allclose(
        planish.lowess(X, Y, 4, robust_iterations=0), R["lowess_wide"], atol=0.01
    )


def test_lambda_converts_with_all_knots_only():
    fitted = planish.SmoothingSpline(1e-7 * np.ptp(X) ** 3).fit(X, Y).fitted_
    assert_allclose(fitted, R["spline_all_knots"], atol=1e-3)
    assert np.abs(fitted - R["spline_few_knots"]).max() > 0.05


@pytest.mark.parametrize(
    ("name", "model", "tolerance"),
    [
        ("ksmooth_normal", planish.KernelRegression(0.3706506), 1e-3),
        ("ksmooth_box", planish.KernelRegression(1.0001 / 2, kernel="uniform"), 1e-12),
        ("locpoly", planish.KernelRegression(0.5, degree=1), 2e-3),
        ("spline_cv", planish.SmoothingSpline(criterion="loo"), 1e-2),
    ],
)
def test_other_conversions_from_r(name, model, tolerance):
    assert_allclose(model.fit(X, Y).fitted_, R[name], atol=tolerance)


def test_scikit_learn_agrees_unless_distances_are_tied():
    def theirs(x, y):
        return KNeighborsRegressor(4).fit(x[:, None], y).predict(x[:, None])

    assert_allclose(planish.KNNRegression(4, scale=False).fit(X, Y).fitted_, theirs(X, Y))
    tied = X.round()
    ours = planish.KNNRegression(4, scale=False).fit(tied, Y).fitted_
    assert np.abs(ours - theirs(tied, Y)).max() > 0.1
    assert_allclose(ours, planish.KNNRegression(4).fit(tied[::-1], Y[::-1]).fitted_[::-1])


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_statsmodels_and_scipy():
    theirs = statsmodels_lowess(Y, X, 0.3, 2, return_sorted=False)
    assert_allclose(planish.lowess(X, Y, span=0.3, robust_iterations=2), theirs, atol=1e-8)
    for degree, kind in enumerate(("lc", "ll")):
        theirs = KernelReg(Y, X, "c", kind, bw=[0.5]).fit()[0]
        assert_allclose(planish.KernelRegression(0.5, degree=degree).fit(X, Y).fitted_, theirs)
    theirs = RBFInterpolator(X[:, None], Y, kernel="gaussian", epsilon=2, smoothing=0.1)(X[:, None])
    ours = planish.ExactRBFNetwork(np.sqrt(np.log(2)) / 2, ridge=0.1, scale=False).fit(X, Y)
    assert_allclose(ours.fitted_, theirs, atol=1e-8)


def test_a_percentage_in_excel_is_its_stored_fraction(tmp_path):
    book = openpyxl.Workbook()
    for row in (("x", "cell", "text"), (1, 0.05, "5%")):
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    assert planish.read_table(tmp_path / "a.xlsx").iloc[0].tolist() == [1, 0.05, 5]
