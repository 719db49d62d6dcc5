"""Seasonal decomposition."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter
from statsmodels.tsa.seasonal import MSTL, STL

import planish
from oracles import stl as oracle
from planish import stl
from stored import stored


def seasonal_series(n, *periods, seed=0):
    t = np.arange(n)
    waves = sum(np.sin(2 * np.pi * t / period) for period in periods)
    return 3 * t / n + waves + np.random.default_rng(seed).normal(0, 0.2, n)


def assert_parts(parts, trend, seasonal, atol=1e-7):
    assert_allclose(parts.trend, trend, atol=atol, rtol=0)
    assert_allclose(parts.seasonal, seasonal, atol=atol, rtol=0)


@pytest.mark.each_module
@pytest.mark.parametrize("gaps", ["none", "scattered", "long", "ends"])
@pytest.mark.parametrize(
    ("n", "period", "window", "robust"), [(90, 7, 7, False), (61, 12, 9, False), (50, 4, 11, True)]
)
def test_against_the_slow_version(n, period, window, robust, gaps):
    y = seasonal_series(n, period)
    y[
        {
            "none": [],
            "scattered": slice(3, None, 11),
            "long": slice(20, 20 + 2 * period),
            "ends": [0, 1, -1],
        }[gaps]
    ] = np.nan
    parts = stl(y, period, seasonal=window, robust=robust)
    assert_parts(parts, *oracle.stl(y, period, window, robust))
    assert_allclose(parts.trend + parts.seasonal + parts.remainder, y)


@pytest.mark.parametrize(
    ("name", "options", "atol"),
    [
        ("plain", {}, 1e-6),
        ("robust", {"seasonal": 13, "robust": True}, 1e-4),
        ("periodic", {"seasonal": "periodic"}, 1e-6),
    ],
)
def test_against_r(name, options, atol):
    r = stored("stl.csv")
    assert_parts(stl(r["y"], 12, **options), r[f"trend_{name}"], r[f"seasonal_{name}"], atol)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(
    ("n", "period"), [(24, 12), (40, 2), (145, 12), (600, 12), (800, 52), (3500, 100)]
)
def test_against_statsmodels(n, period, robust):
    if robust and n == 2 * period:
        n *= 5  # Two cycles are fitted exactly, and the weights would follow rounding.
    y = seasonal_series(n, period)
    theirs = STL(y, period, robust=robust).fit()
    assert_parts(
        stl(y, period, robust=robust), theirs.trend, theirs.seasonal, 1e-4 if robust else 1e-6
    )


def test_several_periods_against_statsmodels():
    y = seasonal_series(1200, 24, 168)
    ours, theirs = stl(y, [168, 24]), MSTL(y, periods=[24, 168]).fit()
    assert_parts(ours, theirs.trend, theirs.seasonal.sum(axis=1), 1e-6)
    assert_allclose(ours.seasonals[24], theirs.seasonal[:, 0], atol=1e-6)


@pytest.mark.parametrize("robust", [False, True])
def test_gaps_change_little(robust):
    y = seasonal_series(360, 12)
    full = stl(y, 12, robust=robust)
    for gap in (
        np.random.default_rng(1).random(360) < 0.1,
        np.arange(360) // 24 == 7,
        np.arange(360) % 12 == 5,
    ):
        parts = stl(np.where(gap, np.nan, y), 12, robust=robust)
        assert np.std(parts.trend - full.trend) < 0.06
        assert np.std(parts.seasonal - full.seasonal) < 0.12


@pytest.mark.parametrize(
    ("spacing", "zone", "period"),
    [
        ("MS", None, 12),
        ("BME", None, 12),
        ("QE", None, 4),
        ("W", None, 52),
        ("D", "Europe/Paris", 7),
        ("B", None, 5),
        ("h", "Europe/Paris", 24),
        ("30min", None, 48),
    ],
)
def test_dates_imply_the_period(spacing, zone, period):
    y = pd.Series(
        seasonal_series(300, period),
        pd.date_range("2001-03-20", periods=300, freq=spacing, tz=zone),
        name="load",
    )
    kept = y.drop(y.index[[5, 6, 40]]).sample(frac=1, random_state=0)
    parts = stl(kept)
    expected = pd.Series(stl(kept.reindex(y.index).to_numpy(), period).trend, y.index, name="load")
    pd.testing.assert_series_equal(parts.trend, expected[kept.index])


@pytest.mark.parametrize(("unit", "period"), [("W", 52), ("M", 12)])
def test_the_last_trading_day_of_each(unit, period):
    prices = planish.datasets.load("wti").dropna()
    closes = prices.groupby(prices.index.to_period(unit)).tail(1)
    assert_array_equal(stl(closes).trend, stl(closes.to_numpy(), period).trend)


def test_periods_as_durations():
    y = pd.Series(seasonal_series(800, 24), pd.date_range("2020", periods=800, freq="h"))
    assert list(stl(y, ["7D", pd.Timedelta(days=1)]).seasonals) == [24, 168]
    assert list(stl(y.set_axis(pd.bdate_range("2020", periods=800)), "year").seasonals) == [261]
    assert list(stl(y.set_axis(pd.period_range("1950", periods=800, freq="M"))).seasonals) == [12]


def test_many_series_keep_their_labels():
    dates = pd.date_range("2000", periods=60, freq="MS")
    frame = pd.DataFrame(
        {"a": seasonal_series(60, 12), "b": seasonal_series(60, 12, seed=1)}, dates
    )
    alone = stl(frame["b"]).seasonal
    assert_array_equal(stl(pl.from_pandas(frame.reset_index())).seasonal["b"], alone)
    cube = xr.DataArray(frame.T, dims=["site", "time"])
    assert_array_equal(stl(cube.chunk(site=1), dim="time").seasonal.sel(site="b"), alone)
    with pytest.warns(UserWarning, match="NaN, for series empty"):
        parts = stl(frame.assign(empty=np.nan))
    assert_array_equal(parts.seasonal["b"], alone)
    assert [ax.get_ylabel() for ax in parts.plot()] == ["trend", "season of 12", "remainder"]


Y = seasonal_series(40, 4)
UNEVEN = pd.Timestamp("2020") + pd.to_timedelta(np.arange(40) ** 1.5, "h")


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (Y, {"period": 21}, "two periods long.*give a shorter period"),
        (Y, {}, "no dates; give it in rows"),
        (pd.Series(Y, pd.date_range("1950", periods=40, freq="YS")), {}, "cannot be inferred"),
        (pd.Series(Y, UNEVEN), {"period": 4}, "no regular spacing; resample"),
        (pd.Series(Y, UNEVEN.floor("D")), {}, "one row a date"),
        (pd.Series(Y, pd.date_range("2020", periods=40)), {"period": "60h"}, "this is 2.5"),
        (pd.Series(Y).drop([7, 8]), {"period": 4}, "skips some numbers"),
        (pd.Series(Y, np.arange(40) / 4).drop([2.0]), {"period": 4}, "even steps"),
        (pd.Series(Y, np.arange(40) / 4).iloc[::-1], {"period": 4}, "even steps"),
        (Y, {"period": 4, "seasonal": 8}, "odd"),
        (Y, {"period": [4, 4]}, "all different"),
        (Y * np.nan, {"period": 4}, "not missing"),
        (Y * np.inf, {"period": 4}, "finite"),
    ],
)
def test_bad_input(y, options, message):
    with pytest.raises(ValueError, match=message):
        stl(y, **options)


@pytest.mark.each_module
@pytest.mark.parametrize("window", [5, 11, 101])
def test_even_rows_give_savitzky_golay(window):
    x, y = np.arange(5000.0), seasonal_series(5000, 300)
    model = planish.KernelRegression(window / 2, kernel="uniform", degree=2).fit(x, y)
    inside = slice(window, -window)
    assert_allclose(model.predict(x)[inside], savgol_filter(y, window, 2)[inside], atol=1e-10)


@pytest.mark.each_module
@pytest.mark.parametrize("neighbors", [10, 11, 200])
def test_even_rows_agree_with_the_general_path(neighbors):
    x, y = 7 + 0.1 * np.arange(5000), seasonal_series(5000, 300)
    options = {"neighbors": neighbors, "degree": 2, "robust_iterations": 0}
    general = planish.lowess([*x, 1e4], [*y, 0], **options)[:-1]
    assert_allclose(planish.lowess(x, y, **options), general, atol=1e-9)


@pytest.mark.parametrize("robust", [False, True])
def test_a_few_gaps_in_a_long_series(robust):
    y = seasonal_series(480, 4)
    y[[0, 97, 98, 230, 479]] = np.nan
    assert_parts(stl(y, 4, robust=robust), *oracle.stl(y, 4, robust=robust))
