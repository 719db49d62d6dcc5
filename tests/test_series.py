"""`planish.smooth` on many series and groups, in the forms that people keep them."""

import numpy as np
import pandas as pd
import plotnine as p9
import polars as pl
import pytest
import seaborn.objects as so
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import planish
from planish import smooth
from planish._methods import SMOOTH_METHODS

RNG = np.random.default_rng(19)
X = RNG.uniform(0, 6, 80)
Y = np.sin(X)[:, None] + RNG.normal(0, np.linspace(0.05, 1, 11), (80, 11))
GAPPY = np.where(RNG.random(Y.shape) < 0.1, np.nan, Y)
WEIGHTS = RNG.integers(0, 4, 80).astype(float)
DATES = pd.date_range("2020", periods=80, name="date")
WIDE = pd.DataFrame(GAPPY[:, :3], DATES, ["a", "b", "c"])
LONG = WIDE.reset_index().melt("date", var_name="site").sample(frac=1, random_state=0)
ESTIMATORS = [
    *(method.make(**method.tuning) for method in SMOOTH_METHODS.values()),
    planish.Loess(0.4, robust_iterations=2),
    planish.SmoothingSpline(0.3),
    planish.PenalizedSpline(shape="concave"),
    planish.PenalizedSpline(quantile=0.8),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_each_series_is_as_if_alone(estimator):
    band = smooth(X, GAPPY[:, :3], estimator, weights=WEIGHTS, level=0.9)
    for j in range(3):
        alone = clone(estimator).fit(X, GAPPY[:, j], WEIGHTS)
        expected = [alone.predict(X), *alone.predict_interval(X, 0.9)]
        assert_allclose([part[:, j] for part in band], expected, atol=1e-10)


@pytest.mark.each_module
@pytest.mark.parametrize("lam", [1e-9, 0.3, 1e9])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("y", [Y, GAPPY, np.asfortranarray(Y + 1e6)], ids=["full", "gappy", "far"])
def test_splines_side_by_side(y, weights, lam):
    model = planish.SmoothingSpline(lam)
    alone = [model.fit(X, series, weights).predict(X) for series in y.T]
    assert_allclose(smooth(X, y, model, weights=weights).T, alone, atol=1e-7, rtol=1e-12)


def test_threads_change_nothing():
    y = np.tile(GAPPY, 20)
    assert_array_equal(smooth(X, y, n_jobs=1), smooth(X, y, n_jobs=3))


def test_groups_by_one_key_or_several():
    expected = smooth(WIDE).stack()
    found = smooth(LONG["date"], LONG["value"], by=LONG["site"])
    assert found.index.equals(LONG.index)
    assert_allclose(found, expected[pd.MultiIndex.from_frame(LONG[["date", "site"]])])
    pd.testing.assert_frame_equal(smooth(LONG, by="site"), LONG.assign(value=found))
    assert_allclose(smooth(LONG.set_index(["site", "date"])["value"], by="site"), found)
    pd.testing.assert_frame_equal(smooth(LONG, by=LONG["site"]), LONG.assign(value=found))
    large = [{"a": 2**60, "b": 2**60 + 1}.get(site) for site in LONG["site"]]
    assert_allclose(smooth(LONG["date"], LONG["value"], by=large), found.mask(LONG["site"] == "c"))
    keys = [LONG["site"] == "a", list(LONG["site"] == "b")]
    assert_allclose(smooth(LONG["date"], LONG["value"], by=keys), found)
    assert_allclose(smooth(LONG["date"], LONG["value"], by=list(LONG["site"])), found)


def test_groups_at_points():
    found = smooth(LONG["date"], LONG["value"], by=LONG["site"], at=DATES[::9])
    assert_allclose(found, smooth(WIDE)[::9])
    assert (list(found), list(found.index)) == (["a", "b", "c"], list(DATES[::9]))
    twice = LONG.assign(double=2 * LONG["value"])
    assert_allclose(smooth(twice, by="site", at=DATES[::9])["double"], 2 * found, atol=1e-6)


def test_too_few_rows_stop_nothing_else():
    table = pd.concat([LONG, LONG[:2].assign(site=["lone", None])], ignore_index=True)
    with pytest.warns(UserWarning, match="for group 'lone'") as caught:
        found = smooth(table["date"], table["value"], by=table["site"])
    assert len(caught) == 1
    assert list(found.isna()) == [False] * len(LONG) + [True] * 2
    with pytest.warns(UserWarning, match="series d, series e"):
        assert smooth(WIDE.assign(d=np.nan, e=np.nan), "loess")["a"].notna().all()


def test_polars():
    frame = pl.from_pandas(LONG)
    found = smooth(frame, by="site")
    assert found.schema == frame.schema
    assert_allclose(found["value"], smooth(LONG, by="site")["value"])
    column = smooth(frame["date"], frame["value"], by=frame["site"])
    assert column.equals(found["value"], check_names=True)


def test_xarray():
    values = GAPPY[:, :6].T.reshape(2, 3, 80).transpose(0, 2, 1)
    coords = {"lat": [5, 6], "date": DATES, "day": ("date", DATES.day)}
    cube = xr.DataArray(values, coords, ["lat", "date", "lon"], "heat", {"units": "K"})
    found = smooth(cube, dim="date")
    xr.testing.assert_identical(found, cube.copy(data=smooth(DATES, values, dim=1)))
    assert_allclose(found[0], smooth(WIDE))
    xr.testing.assert_allclose(
        smooth(cube, dim="date", at=DATES[:4]), found[:, :4].drop_vars("day")
    )
    band = smooth(xr.Dataset({"heat": cube, "height": cube.lat * 2}), dim="date", level=0.9)
    xr.testing.assert_identical(band.fitted["heat"], found)
    lazy = smooth(cube.chunk(date=10, lon=2), dim="date", level=0.9).upper
    assert lazy.chunks
    xr.testing.assert_identical(lazy.compute(), band.upper["heat"])


def test_single_precision_goes_in_slabs(monkeypatch):
    monkeypatch.setattr("planish.series.batches._CELLS_IN_SLAB", 300)
    y = GAPPY.astype(np.float32)
    assert_array_equal(smooth(X, y), smooth(X, y.astype(float)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: smooth(LONG.set_index(["site", "date"])), "several labels.*name in by"),
        (lambda: smooth(WIDE.set_index([DATES.month, DATES.day])), "several labels"),
        (lambda: smooth(WIDE.assign(start=DATES, end=DATES)), "several labels"),
        (lambda: smooth(LONG[:0], by="site"), "must have rows"),
        (lambda: smooth(WIDE, by=pd.Grouper(freq="MS")), "one label a row"),
        (lambda: smooth(X, Y[1:]), "same length as x"),
        (lambda: smooth(X, Y, by=[1, 2]), "one label a row"),
        (lambda: smooth(LONG), "column 'site' of y must be numbers"),
        (lambda: smooth(LONG, by="place"), "site"),
        (lambda: smooth(X, Y, "lowess"), "method must be one of"),
        (lambda: smooth(X, Y, planish.Loess), "a regressor of planish"),
        (lambda: smooth(X, Y, planish.Loess(-1)), "span must be"),
        (lambda: smooth(X, Y, level=95), "between 0 and 1"),
        (lambda: smooth(X, Y, dim=2), "an axis of y"),
        (lambda: smooth([1], [1]), "rows|distinct"),
        (lambda: smooth(xr.DataArray(Y).chunk(), method=planish.Loess(), causal=True), "neighbors"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("ignore::DeprecationWarning:seaborn")
def test_seaborn():
    stat = planish.adapters.seaborn.Smooth(gridsize=80)
    plot = so.Plot(LONG.dropna(), x="date", y="value", color="site").facet(
        "site", order=["a", "b", "c"]
    )
    panel = plot.add(so.Line(), stat).add(so.Band(), stat).plot()._figure.axes[1]
    band = smooth(WIDE["b"], level=0.95)
    assert_allclose(panel.lines[0].get_ydata(), band.fitted, atol=1e-6)
    assert_allclose(panel.patches[0].get_xy()[:80, 1], band.lower, atol=1e-6)


def test_plotnine():
    layer = p9.geom_smooth(method=planish.adapters.plotnine.method("loess"), n=80, level=0.8)
    plot = (
        p9.ggplot(LONG.dropna(), p9.aes("date", "value", color="site"))
        + layer
        + p9.facet_wrap("site")
    )
    panel = plot.draw().axes[1]
    band = smooth(WIDE["b"], "loess", level=0.8)
    assert_allclose(panel.lines[0].get_ydata(), band.fitted, atol=1e-6)
    assert_allclose(panel.collections[0].get_paths()[0].vertices[1:81, 1], band.lower, atol=1e-6)
