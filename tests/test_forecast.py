"""Forecasts and backtests."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

import planish
from planish import Forecaster, compare
from planish._methods import METHODS, REGRESSORS
from planish.metrics import diebold_mariano, mape

WTI = planish.datasets.load("wti")
PRICES = WTI.dropna()[-70:]
QUICK = {"window": 50, "test": 8, "n_jobs": 1}
t = np.arange(43.0)


@pytest.mark.parametrize(
    ("regressor", "lags", "series"),
    [
        ("returns", 1, np.exp(0.01 * t**2)),
        ("differences", 1, t**2 - 100),
        ("levels", 2, np.sin(t / 3)),
        ("time", 1, 3 * t - 5),
    ],
)
@pytest.mark.parametrize("model", [LinearRegression(), planish.Loess(2, degree=1)])
def test_each_regressor_continues_its_kind_of_series(model, regressor, lags, series):
    assert_allclose(
        Forecaster(model, regressor, lags).fit(series[:40]).forecast(3), series[40:], rtol=1e-7
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda s: s[::-1],
        lambda s: s.sample(frac=1, random_state=0),
        lambda s: s.asfreq("D"),
        lambda s: s[::-1].set_axis(s.index[::-1].strftime("%b %d, %Y")),
        lambda s: s[::-1].set_axis(s.index[::-1].date),
        lambda s: s[::-1].reset_index(),
        lambda s: s[::-1].reset_index().astype({"Date": str}),
        lambda s: s[::-1].set_axis(s.index[::-1].strftime("%Y%m%d").astype(int)),
        lambda s: pd.concat({"oil": s[::-1]}),
        list,
    ],
)
def test_order_and_gaps(form):
    model = Forecaster(planish.KernelRegression())
    assert_array_equal(model.fit(form(PRICES)).forecast(2), model.fit(PRICES).forecast(2))


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        ([3, 2, 0, 1, 2], {}, "needs values above zero; got 0. Use the regressor 'differences'"),
        ([1, 2, 3], {}, "series must be at least 4 values long"),
        ([1, 2, np.inf, 4], {}, "series must be finite"),
        (pd.concat([PRICES, PRICES[:1]]), {}, "one value a date"),
        (PRICES, {"regressor": "prices"}, "regressor must be one of"),
        (PRICES, {"lags": 0}, "lags must be at least 1"),
    ],
)
def test_bad_series(series, options, message):
    with pytest.raises(ValueError, match=message):
        Forecaster(planish.Loess(), **options).fit(series)


@pytest.mark.parametrize("horizon", [1, 3])
@pytest.mark.parametrize("regressor", REGRESSORS)
def test_no_method_looks_ahead(regressor, horizon):
    def forecasts(series):
        result = compare(series, regressor=regressor, horizon=horizon, window=40, test=4)
        assert list(result.table.index) == ["naive", *METHODS]
        return result.forecasts["forecast"].to_numpy().reshape(12, 4)

    before = forecasts(PRICES)
    assert np.isfinite(before).all()
    for changed_from in range(-3 - horizon, 0):
        changed = PRICES.copy()
        changed.iloc[changed_from:] *= np.linspace(1.3, 1.1, -changed_from)
        safe = 4 + changed_from + horizon
        after = forecasts(changed)
        assert_array_equal(after[:, :safe], before[:, :safe])
        assert safe >= 4 or (after[0, safe:] != before[0, safe:]).all()


def test_the_protocol_and_the_table():
    model = planish.KNNRegression(5)
    result = compare(PRICES, {"mine": model}, lags=2, horizon=2, **QUICK)
    expected = [
        Forecaster(model, lags=2).fit(PRICES[end - 50 : end]).forecast(2)[1]
        for end in range(61, 69)
    ]
    actual, naive = PRICES[-8:], PRICES[-10:-2].to_numpy()
    rows = result.forecasts.query("method == 'mine'")
    assert_array_equal(rows["forecast"], expected)
    assert_array_equal(rows["date"], actual.index)
    errors = actual - expected
    assert result.table.loc["mine"].to_dict() == pytest.approx(
        {
            "mape": mape(actual, expected),
            "mae": errors.abs().mean(),
            "rmse": np.sqrt(np.mean(errors**2)),
            "vs_naive": mape(actual, expected) / mape(actual, naive),
            "p_value": diebold_mariano(actual, expected, naive, 2, "percentage").p_value,
            "failed": 0,
        }
    )
    assert result.mape["WTI"]["naive"] == pytest.approx(mape(actual, naive))


def test_smoothers_beat_naive_on_a_nonlinear_autoregression():
    series, rng = [10.0], np.random.default_rng(0)
    for _ in range(200):
        series.append(10 + 2 * np.cos(2 * (series[-1] - 10)) + rng.normal(0, 0.2))
    result = compare(series, regressor="levels", window=150, test=30)
    smoothers = result.table.drop("naive")
    assert (smoothers["vs_naive"] < 0.3).all()
    assert (smoothers["p_value"] < 0.001).all()
    assert "Better than the last value at the 5% level: loess, kernel-gaussian" in repr(result)


def test_methods_that_cannot_take_the_lags_are_named():
    result = compare(PRICES, lags=2, window=40, test=2)
    assert list(result.left_out) == ["spline-kernel", "smoothing-spline", "penalized-spline"]
    assert len(result.table) == 9
    assert "Left out: smoothing-spline takes one predictor, and lags is 2" in repr(result)


class Moody(DummyRegressor):
    def predict(self, X):
        if X[0, 0] < 0:
            raise RuntimeError("no forecast after a <fall>")
        return np.zeros(1)


def test_failures_are_counted_and_explained():
    series = {"good": PRICES, "short": PRICES[:9], "negative": -PRICES, "text": ["a"] * 99}
    result = compare(series, {"moody": Moody(), "loess": "loess"}, **QUICK)
    falls = int((PRICES.diff()[-9:-1] < 0).sum())
    assert result.table["failed"].to_dict() == {"naive": 24, "moody": 24 + falls, "loess": 24}
    assert result.table["vs_naive"]["moody"] == pytest.approx(1)
    assert list(result.mape.columns[result.mape.notna().all()]) == ["good"]
    alone = compare(PRICES, "loess", **QUICK).table["mape"]["loess"]
    assert result.mape["good"]["loess"] == pytest.approx(alone)
    for reason in (
        "no forecast after a <fall>",
        "must have 58 values",
        "'differences'",
        "not text",
    ):
        assert reason in repr(result)
    assert "<fall>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (PRICES[:20], {}, "series must have 58 values"),
        (-PRICES, {}, "'differences'"),
        (
            PRICES - PRICES.iloc[-1],
            {"regressor": "levels"},
            "MAPE divides by it; got 0 at 2019-01-03",
        ),
        ({}, {}, "at least one series"),
        (PRICES, {"methods": ["lowess"]}, "methods must be one of 'naive', 'loess'"),
        (PRICES, {"methods": [planish.Loess()]}, "a mapping of names to regressors"),
        (PRICES, {"methods": {"naive": planish.Loess()}}, "must keep the name 'naive'"),
        (PRICES, {"window": 3}, "window must be at least 4"),
    ],
)
def test_bad_comparisons(series, options, message):
    with pytest.raises(ValueError, match=message):
        compare(series, **{**QUICK, **options})


@pytest.mark.parametrize("methods", [["loess", "knn-linear"], {"line": LinearRegression()}])
def test_workers_change_nothing(methods):
    frame = pd.DataFrame({"a": WTI[-400:], "b": WTI.shift(500)[-400:]})
    alone, together = (compare(frame, methods, window=60, test=45, n_jobs=n) for n in (1, 2))
    assert_frame_equal(together.forecasts, alone.forecasts, check_exact=True)


def test_plots():
    result = compare({"$a$": PRICES, "b": PRICES * 2}, ["loess"], **QUICK)
    assert_allclose(
        sorted(bar.get_width() for bar in result.plot().patches), sorted(result.table["mape"])
    )
    lines = result.plot("forecasts", series="b").lines
    assert [line.get_label() for line in lines] == ["actual", "naive", "loess"]
    assert_array_equal(lines[0].get_ydata(), 2 * PRICES[-8:])


def test_shuffled_years_are_put_in_order():
    values = pd.Series(np.arange(40.0) ** 1.1 + 5, pd.Index(range(1980, 2020), name="Year"))
    forecaster = planish.Forecaster(planish.Loess())
    expected = forecaster.fit(values).forecast(2)
    assert_allclose(forecaster.fit(values.sample(frac=1, random_state=0)).forecast(2), expected)
