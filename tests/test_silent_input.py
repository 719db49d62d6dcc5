"""Containers that could be misread without a word: their order, digits, zones and labels."""

import datetime

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as splitters

import planish
from models import SEVERAL_PREDICTORS, each
from planish import metrics
from planish.model_selection import GapSplit, cross_validate, select

RNG = np.random.default_rng(0)
DAYS = pd.date_range("2020-01-01", periods=60)
Y = 100 + np.cumsum(RNG.normal(1, 1, 60))
PRICES = pd.Series(Y, DAYS)

INDEXES = {
    "arrow times": DAYS.astype("timestamp[ns][pyarrow]"),
    "arrow days": pd.Index(DAYS.date, dtype="date32[pyarrow]"),
    "zoned arrow": DAYS.tz_localize("UTC").astype("timestamp[ns, UTC][pyarrow]"),
    "period objects": DAYS.to_period().astype(object),
    "duration objects": (DAYS - DAYS[0]).astype(object),
    "numpy objects": pd.Index(list(DAYS.to_numpy()), dtype=object),
    "arrow text": DAYS.strftime("%Y-%m-%d").astype(pd.ArrowDtype(pa.string())),
    "categories": pd.CategoricalIndex(DAYS.to_period()),
    "nullable integers": pd.Index(DAYS.strftime("%Y%m%d").astype(int), dtype="Int64"),
    "months": pd.Index([100 * (2000 + i // 12) + i % 12 + 1 for i in range(60)], name="Month"),
}


def forecast(series):
    return planish.Forecaster(planish.Loess(), "levels").fit(series).forecast(2)


def backtest(series, **options):
    return planish.compare(series, ["knn-uniform"], window=30, test=5, **options)


@pytest.mark.parametrize("index", INDEXES.values(), ids=list(INDEXES))
def test_a_newest_first_series_is_forecast_forwards(index):
    series = pd.Series(Y, index, name="price")[::-1]
    for form in (series, series.reset_index()):
        assert_array_equal(forecast(form), forecast(PRICES))
        assert_array_equal(backtest(form).mape, backtest(PRICES).mape)


@pytest.mark.parametrize("make", [pa.table, pa.record_batch, pl.DataFrame])
def test_a_column_of_dates_orders_any_table(make):
    table = make({"day": list(DAYS.date[::-1]), "price": Y[::-1]})
    assert_array_equal(forecast(table), forecast(PRICES))


def test_two_columns_of_dates_are_refused():
    with pytest.raises(ValueError, match=r"one column of dates.*\['start', 'end'\]"):
        backtest(pd.DataFrame({"start": DAYS, "end": DAYS, "price": Y}))


LARGE = [None if i == 7 else 1_700_000_000_000_000_000 + i for i in range(60)]


@pytest.mark.parametrize(
    "x",
    [
        LARGE,
        [np.nan if item is None else item for item in LARGE],
        pd.array(LARGE, "Int64"),
        pd.Series(pd.array(LARGE, "UInt64")),
        pd.Series(pd.array(LARGE, "int64[pyarrow]")),
        pd.DataFrame({"x": pd.array(LARGE, "Int64")}),
        pa.array(LARGE),
        pa.table({"x": LARGE}),
        pl.Series(LARGE),
        pl.DataFrame({"x": LARGE}),
        pa.array(LARGE, pa.decimal128(38)),
        pl.Series(LARGE).cast(pl.Decimal(38, 0)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_large_integers_with_a_null_keep_their_digits(x):
    small = np.where(np.arange(60) == 7, np.nan, np.arange(60))
    assert_allclose(planish.lowess(x, Y), planish.lowess(small, Y))


TOKYO = DAYS.tz_localize("Asia/Tokyo")
ZONED = {
    "index": TOKYO,
    "objects": list(TOKYO),
    "text": [day.isoformat() for day in TOKYO],
    "arrow": pa.array(TOKYO),
    "polars": pl.from_arrow(pa.array(TOKYO)),
    "arrow in pandas": pd.Series(pd.arrays.ArrowExtensionArray(pa.array(TOKYO))),
}


@pytest.mark.parametrize("zoned", ZONED.values(), ids=list(ZONED))
def test_dates_with_and_without_a_zone_do_not_mix(zoned):
    model = planish.Loess().fit(zoned, Y)
    assert_allclose(model.predict(TOKYO.tz_convert("UTC")), model.fitted_)
    with pytest.raises(ValueError, match="without a time zone, and the fit had dates with one"):
        model.predict(DAYS)
    with pytest.raises(ValueError, match="with a time zone, and the fit had dates without one"):
        planish.lowess(DAYS, Y, at=zoned)


@pytest.mark.parametrize("form", [lambda day: day, pd.Timestamp.isoformat])
def test_one_column_does_not_mix_them_either(form):
    with pytest.raises(ValueError, match="time zone"):
        planish.lowess([form(day) for day in (*TOKYO[:30], *DAYS[30:])], Y)


def test_the_same_labels_in_another_order_are_refused():
    x, shuffled = pd.Series(np.arange(60.0), DAYS), PRICES.sample(frac=1, random_state=0)
    fitted = planish.Loess().fit(x, PRICES)
    for call in (
        lambda: planish.Loess().fit(x, shuffled),
        lambda: planish.Loess().fit(x.to_frame(), PRICES, sample_weight=shuffled),
        lambda: planish.Loess().fit(DAYS, shuffled),
        lambda: planish.lowess(x, shuffled),
        lambda: fitted.score(x, shuffled),
        lambda: cross_validate(planish.Loess(), x, shuffled),
        lambda: select(planish.Loess(), x, shuffled, {"span": [1]}),
        lambda: metrics.mape(PRICES, shuffled),
    ):
        with pytest.raises(ValueError, match=r"same labels in another order.*\.reindex\("):
            call()
    lagged = planish.lowess(shuffled[:-1], shuffled[1:])
    assert_array_equal(lagged, planish.lowess(shuffled.to_numpy()[:-1], shuffled.to_numpy()[1:]))


@each(SEVERAL_PREDICTORS)
@pytest.mark.parametrize("size", [1, -1e20])
def test_a_column_that_is_constant_up_to_rounding(make, size):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 6, 200)
    y = np.sin(x) + rng.normal(0, 0.2, 200)
    rounded = size * rng.choice([0.1 + 0.2, 0.3], 200)
    expected = make().fit(np.c_[x, np.full(200, 0.3)], y).fitted_
    assert_allclose(make().fit(np.c_[x, rounded], y).fitted_, expected, atol=1e-8)


GROUPS = np.arange(60) % 6


@pytest.mark.parametrize(
    ("cv", "splitter"), [("loo", splitters.LeaveOneGroupOut()), (3, splitters.GroupKFold(3))]
)
def test_groups_are_held_out_together(cv, splitter):
    model, x = planish.KNNRegression(3), np.c_[GROUPS + np.arange(60) / 600]
    expected = splitters.cross_val_predict(model, x, Y, groups=GROUPS, cv=splitter)
    assert_allclose(cross_validate(model, x, Y, cv, groups=GROUPS).predictions, expected)
    best = select(model, x, Y, {"k": [3]}, cv, groups=GROUPS).best_score
    assert best == pytest.approx(np.mean((Y - expected) ** 2))


def test_a_gap_between_groups_with_metadata_routing():
    model, x, groups = planish.Loess(), np.c_[np.arange(60)], np.arange(60) // 10
    cv = GapSplit(splitters.GroupKFold(), gap=1)
    expected = splitters.cross_val_score(model, x, Y, groups=groups, cv=cv)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = splitters.cross_val_score(model, x, Y, params={"groups": groups}, cv=cv)
    assert_array_equal(routed, expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_multiprocessing_backend():
    with joblib.parallel_config(backend="multiprocessing"):
        result = backtest(PRICES, n_jobs=2)
    assert_array_equal(result.table, backtest(PRICES).table)


def test_one_point_needs_no_list():
    model, dated = planish.Loess().fit(range(60), Y), planish.Loess().fit(DAYS, Y)
    for point in (3, 3.0, np.float32(3), np.array(3)):
        assert_array_equal(model.predict(point), model.predict([3]))
        assert_array_equal(
            planish.lowess(range(60), Y, at=point), planish.lowess(range(60), Y)[[3]]
        )
    day = DAYS[3]
    for point in (
        day,
        day.date(),
        day.to_numpy(),
        day.to_period("D"),
        "2020-01-04",
        ["2020-01-04"],
    ):
        assert_allclose(dated.predict(point), model.predict([3]))
    for missing in ([pd.NaT], pd.NaT, [None], [np.nan]):
        assert_array_equal(dated.predict(missing), [np.nan])
    assert_allclose(dated.predict(["2020-01-04", None]), [model.predict(3)[0], np.nan])


@pytest.mark.parametrize("width", ["3D", "72h", datetime.timedelta(3), pd.Timedelta("3D")])
def test_durations_as_widths(width):
    for kind in (planish.KernelRegression, planish.ExactRBFNetwork):
        model = kind(width).fit(DAYS, Y)
        assert_array_equal(model.fitted_, kind(3).fit(DAYS, Y).fitted_)
        assert "3, as given" in model.summary()
    assert planish.KernelRegression([width, "300D"]).fit(DAYS, Y).bandwidth_ == 3
    with pytest.raises(ValueError, match="a number unless X is one column of dates"):
        planish.KernelRegression(width).fit(range(60), Y)


@pytest.mark.parametrize("text", ["30", "wide", "nat"])
def test_text_that_is_no_duration(text):
    with pytest.raises(ValueError, match="a duration such as '30D'"):
        planish.KernelRegression(text).fit(DAYS, Y)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_tables_of_each_library(make):
    columns = {"east": Y % 3, "north": Y % 7}
    model = planish.Loess().fit(make(columns), Y)
    assert list(model.feature_names_in_) == ["east", "north"]
    scores = [cross_validate(model, x, Y, 3).score for x in (make(columns), np.c_[Y % 3, Y % 7])]
    assert scores[0] == scores[1]
    with pytest.raises(ValueError, match=r"column 'town' of X must be .* got 'Oslo'.*get_dummies"):
        planish.Loess().fit(make({**columns, "town": ["Oslo"] * 60}), Y)


def test_lowess_counts_neighbours():
    x, gaps = np.arange(60) ** 1.5, np.where(GROUPS == 2, np.nan, Y)
    model = planish.Loess(neighbors=15, degree=1, robust_iterations=3)
    expected = np.c_[model.fit(x, Y).fitted_, model.fit(x, gaps).fitted_]
    assert_allclose(planish.lowess(x, np.c_[Y, gaps], neighbors=15), expected)
    with pytest.raises(ValueError, match=r"neighbors must be from 2 to .* 60; got 61"):
        planish.lowess(x, Y, neighbors=61)
    with pytest.warns(UserWarning, match="pass neighbors=15"):
        planish.lowess(x, Y, 15)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index(range(1960, 2020), name="Year"),
        pd.MultiIndex.from_product([range(2015, 2020), range(1, 13)], names=["year", "month"]),
    ],
)
def test_years_newest_first_are_forecast_forwards(labels):
    series = pd.Series(100 * 1.01 ** np.arange(60) + 0.01 * np.sin(np.arange(60)), labels)
    forecast = planish.Forecaster(planish.Loess()).fit(series[::-1]).forecast(1)
    assert_allclose(forecast, 100 * 1.01**60, rtol=1e-3)


def test_one_item_of_an_arrow_array_is_one_point():
    model = planish.Loess().fit(DAYS, Y)
    assert_allclose(model.predict(pa.array(DAYS)[4]), model.fitted_[4])
