"""Fits that use only the past, at once and as a stream."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import planish
from designs import sample
from planish import KernelRegression, Loess, SmoothingSpline, Stream, smooth

RNG = np.random.default_rng(3)
DESIGNS = {
    "even": np.arange(150.0),
    "uneven": RNG.exponential(1, 150).cumsum(),
    "tied": np.sort(RNG.integers(0, 60, 150)) * 2.0,
    "gap": np.r_[0:70, 200:280] + 1e6,
}
Y = RNG.normal(size=150).cumsum()
Y[[20, 21, 90]] = np.nan
WEIGHTS = RNG.uniform(0.5, 2, 150)
PLAIN = [
    Loess(neighbors=25, degree=1),
    Loess(neighbors=40),
    Loess(neighbors=12, degree=0, kernel="uniform"),
    KernelRegression(5.0),
    KernelRegression(6.0, degree=1),
    KernelRegression(20.5, kernel="epanechnikov", degree=1),
    KernelRegression(5.0, kernel="spline"),
    SmoothingSpline(50.0),
]
ROBUST = Loess(neighbors=30, degree=1, robust_iterations=2)
each_design = pytest.mark.parametrize("x", DESIGNS.values(), ids=DESIGNS)
each_method = pytest.mark.parametrize("method", [*PLAIN, ROBUST], ids=repr)


@pytest.mark.each_module
@each_design
@pytest.mark.parametrize("method", PLAIN, ids=repr)
def test_each_value_is_the_fit_to_its_past(method, x):
    found = smooth(x, Y, method, weights=WEIGHTS, causal=True)
    for row in [*range(45, 150, 7), 70, 71, 72]:
        past = x <= x[row]
        expected = clone(method).fit(x[past], Y[past], WEIGHTS[past]).predict(x[row])
        assert found[row] == pytest.approx(expected[0], abs=1e-6), row


@each_design
@each_method
def test_later_rows_change_nothing(method, x):
    whole = smooth(x, Y, method, causal=True)
    assert np.isfinite(whole).all()
    for row in (0, 1, 2, 5, 30, 100):
        past = x <= x[row]
        assert_allclose(smooth(x[past], Y[past], method, causal=True), whole[past], atol=1e-8)
    order = RNG.permutation(150)
    assert_allclose(smooth(x[order], Y[order], method, causal=True), whole[order], atol=1e-8)
    at = smooth(x, Y, method, causal=True, at=[x[80], x[0] - 1, x[10]])
    assert_allclose(at, [whole[80], np.nan, whole[10]], atol=1e-8)


def test_a_robust_fit_reweights_within_its_window():
    x, y = DESIGNS["uneven"], np.nan_to_num(Y) + 30 * (np.arange(150) % 13 == 0)
    found = smooth(x, y, ROBUST, causal=True)
    for row in range(40, 150, 9):
        t, values = x[row - 28 : row + 1] - x[row], y[row - 28 : row + 1]
        kernel, trust = (1 - (t / (x[row - 29] - x[row])) ** 3) ** 3, 1
        for _ in range(3):
            line = np.polyfit(t, values, 1, w=np.sqrt(kernel * trust))
            sizes = np.abs(values - np.polyval(line, t))
            trust = np.clip(1 - (sizes / (6 * np.median(sizes))) ** 2, 0, None) ** 2
        assert found[row] == pytest.approx(line[1])


@pytest.mark.parametrize("window", [3, 250, 20_000])
@pytest.mark.parametrize("is_even", [True, False])
def test_long_series(window, is_even):
    x = np.arange(60_000.0) if is_even else RNG.exponential(1, 60_000).cumsum()
    y, method = RNG.normal(size=60_000).cumsum(), Loess(neighbors=window, degree=1)
    found = smooth(x, y, method, causal=True)
    for row in (20_001, 32_768, 59_999):
        expected = method.fit(x[: row + 1], y[: row + 1]).predict(x[row])
        assert found[row] == pytest.approx(expected[0], abs=1e-7)


@pytest.mark.each_module
@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("design", ["tied", "clusters", "cauchy", "lognormal"])
def test_long_windows_on_awkward_x(design, offset):
    x, y = sample(design, 3000)
    x, method = x + offset, Loess(neighbors=700, degree=1)
    found = smooth(x, y, method, causal=True)
    for row in x.argsort()[799::100]:
        past = x <= x[row]
        expected = method.fit(x[past], y[past]).predict(x[row])
        assert found[row] == pytest.approx(expected[0], abs=1e-7)


@each_design
@each_method
def test_a_stream_gives_the_same(method, x):
    stream, found = Stream(method), []
    for rows in np.split(np.arange(150), [3, 4, 5, 50, *range(60, 120)]):
        stream = pickle.loads(pickle.dumps(stream))
        if len(rows) == 1:
            found.append(stream.update(x[rows[0]], Y[rows[0]]))
        else:
            found.extend(stream.update(x[rows], Y[rows]))
    last_of_ties = np.diff(x, append=np.inf) > 0
    assert_allclose(
        np.array(found)[last_of_ties], smooth(x, Y, method, causal=True)[last_of_ties], atol=1e-8
    )


@each_method
def test_a_stream_keeps_little(method):
    stream = Stream(method)
    stream.update(np.arange(20_000), RNG.normal(size=20_000))
    assert len(pickle.dumps(stream)) < 5000


def test_a_stream_of_dates_survives_bad_rows():
    prices, method = planish.datasets.load("wti")[:50], KernelRegression("10D")
    stream = Stream(method)
    found = [stream.update(date, price) for date, price in prices[:30].items()]
    before = pickle.dumps(stream)
    for x, y in (prices.index[[31, 3]], [1, 2]), (prices.index[31], np.inf), (5.0, 1.0):
        with pytest.raises(ValueError, match=r"older|finite|must hold dates"):
            stream.update(x, y)
    assert pickle.dumps(stream) == before
    found.extend(stream.update(prices.index[30:], prices[30:]))
    assert_allclose(found, smooth(prices, method, causal=True))


def test_groups():
    x, groups = DESIGNS["even"], np.arange(150) % 2
    found = smooth(x, pd.Series(Y), PLAIN[0], by=groups, causal=True)
    assert_array_equal(found[1::2], smooth(x[1::2], Y[1::2], PLAIN[0], causal=True))


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (None, {}, r"SmoothingSpline\(lam="),
        (SmoothingSpline(df=5), {}, "given its lam"),
        (Loess(0.3), {}, r"Loess\(neighbors="),
        (KernelRegression([1, 2]), {}, "given its bandwidth"),
        (planish.KNNRegression(5), {}, "must be Loess"),
        (PLAIN[0], {"level": 0.9}, "must not be given a level"),
    ],
)
def test_what_would_look_ahead_is_refused(method, options, message):
    with pytest.raises(ValueError, match=message):
        smooth(Y, method=method, causal=True, **options)
