"""The forms that data may take, and the errors for what it may not."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

import planish
from models import ONE_PREDICTOR, each

X = np.random.default_rng(0).permutation(60)[:40].astype(float)
Y = (np.sin(X / 9) * 64).round()
GAP = np.arange(40) == 5
DATES = np.datetime64("2020-03-01") + X.astype(int).astype("m8[D]")

NUMBERS = {
    "list": list,
    "tuple": tuple,
    "int8": lambda v: v.astype(np.int8),
    "float32": lambda v: v.astype(np.float32),
    "longdouble": lambda v: v.astype(np.longdouble),
    "big-endian": lambda v: v.astype(">f8"),
    "strided": lambda v: np.repeat(v, 2)[::2],
    "reversed": lambda v: v[::-1].copy()[::-1],
    "unaligned": lambda v: np.frombuffer(b"\0" + v.tobytes(), offset=1),
    "objects": lambda v: v.astype(object),
    "decimals": lambda v: [decimal.Decimal(item) for item in v],
    "pandas": lambda v: pd.Series(v, index=np.arange(len(v))[::-1]),
    "nullable": lambda v: pd.Series(v, dtype="Int64"),
    "polars": pl.Series,
    "arrow": pa.array,
    "chunks": lambda v: pa.chunked_array([v[:7], v[7:]]),
    "arrow in pandas": lambda v: pd.Series(v, dtype="float64[pyarrow]"),
}

MISSING = {
    "nan": lambda v: np.where(GAP, np.nan, v),
    "none": lambda v: list(np.where(GAP, None, v)),
    "masked": lambda v: np.ma.masked_array(np.where(GAP, np.inf, v), GAP),
    "masked integers": lambda v: np.ma.masked_array(v.astype(int), GAP),
    "pandas NA": lambda v: pd.Series(v, dtype="Int64").mask(GAP),
    "arrow null": lambda v: pa.array(v.astype(int), mask=GAP),
    "polars null": lambda v: pl.Series(np.where(GAP, None, v.astype(int)).tolist()),
}

TIMES = {
    "days": lambda d: d,
    "nanoseconds": lambda d: d.astype("M8[ns]"),
    "date objects": lambda d: d.tolist(),
    "datetime objects": lambda d: d.astype("M8[s]").tolist(),
    "index": pd.DatetimeIndex,
    "text": lambda d: d.astype(str).tolist(),
    "spelled text": lambda d: pd.Series(d).dt.strftime("%b %d, %Y"),
    "categories": lambda d: pd.Series(d, dtype="category"),
    "period objects": lambda d: pd.DatetimeIndex(d).to_period("D").astype(object),
    "arrow": pa.array,
    "arrow table": lambda d: pa.table({"day": d}),
    "arrow days in pandas": lambda d: pd.Series(d.tolist(), dtype="date32[pyarrow]"),
    "arrow times in pandas": lambda d: pd.Series(d.astype("M8[s]"), dtype="timestamp[s][pyarrow]"),
    "zoned": lambda d: pd.Series(d).dt.tz_localize("UTC").dt.tz_convert("America/New_York"),
    "periods": lambda d: pd.DatetimeIndex(d).to_period("D"),
    "frame": lambda d: pd.DataFrame({"day": d}),
    "polars": pl.Series,
    "polars frame": lambda d: pl.DataFrame({"day": d}),
    "durations": lambda d: d - np.datetime64("2020-03-01"),
    "duration objects": lambda d: (d - np.datetime64("2020-03-01")).tolist(),
}


@pytest.mark.parametrize("form", NUMBERS.values(), ids=list(NUMBERS))
def test_forms_of_numbers(form):
    assert_array_equal(
        planish.lowess(form(X), form(Y), weights=form(X + 1)), planish.lowess(X, Y, weights=X + 1)
    )
    model = planish.Loess().fit(form(X), form(Y), form(X + 1))
    assert_array_equal(model.predict(form(X)), planish.Loess().fit(X, Y, X + 1).predict(X))


@pytest.mark.parametrize("form", MISSING.values(), ids=list(MISSING))
def test_forms_of_missing_values(form):
    expected = planish.lowess(X[~GAP], Y[~GAP], at=X)
    assert_allclose(planish.lowess(X, form(Y)), expected, atol=1e-12)
    assert_allclose(planish.lowess(form(X), Y), np.where(GAP, np.nan, expected), atol=1e-12)


@pytest.mark.parametrize("form", TIMES.values(), ids=list(TIMES))
def test_forms_of_dates(form):
    model = planish.Loess().fit(form(DATES), Y)
    assert_allclose(
        model.predict(form(DATES + np.timedelta64(3, "D"))),
        planish.Loess().fit(X, Y).predict(X + 3),
        atol=1e-10,
    )


def test_dates_in_other_units_than_the_fit():
    model = planish.Loess(degree=1).fit(DATES.astype("M8[ns]"), X)
    at = np.array(["2020-03-02T12", "NaT", "2400-03-01"], dtype="M8[h]")
    assert_allclose(model.predict(at), [1.5, np.nan, 138792])


def test_times_of_day():
    times = [datetime.time(9, int(minute)) for minute in X]
    assert_allclose(planish.lowess(times, Y), planish.lowess(X, Y), atol=1e-9)


@pytest.mark.parametrize("dtype", ["i8", "u8", "M8[ns]"])
def test_large_integers_and_nanoseconds_keep_their_digits(dtype):
    x = (1_700_000_000_000_000_000 + X.astype(np.int64)).astype(dtype)
    assert_allclose(planish.lowess(x, Y, at=x[:9]), planish.lowess(X, Y)[:9], atol=1e-9)


@each(ONE_PREDICTOR)
def test_rows_left_out(make):
    x, y, weights = X.copy(), Y.copy(), np.ones(40)
    x[1], y[2], weights[3] = np.nan, np.nan, 0
    kept = ~np.isin(np.arange(40), [1, 2, 3])
    model, without = make().fit(x, y, weights), make().fit(x[kept], y[kept])
    assert model.n_missing_ == 3
    assert_allclose(model.fitted_, without.predict(x), atol=1e-6)
    assert_allclose(model.leverage_[kept], without.leverage_, atol=1e-8)
    assert_allclose(model.loo_residuals_[kept], without.loo_residuals_, atol=1e-6)
    assert_array_equal(model.leverage_[~kept], 0)
    assert_array_equal(model.loo_residuals_[~kept], [np.nan, np.nan, model.residuals_[3]])


@each(ONE_PREDICTOR)
def test_inputs_and_results_are_the_callers_own(make):
    x, y, weights = X.copy(), Y.copy(), X + 1
    model = make().fit(x, y, weights)
    assert_array_equal([x, y, weights], [X, Y, X + 1])
    x[:], y[:], weights[:] = 0, 0, 0
    model.fitted_[:] = 0
    assert_array_equal(model.fitted_, make().fit(X, Y, X + 1).fitted_)


@each(ONE_PREDICTOR)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "at least 2 usable rows.*got 0"),
        (([1, 2], [1, np.nan]), "at least 2 usable rows.*got 1"),
        ((X, Y[:-1]), "same length; got 40 and 39"),
        ((np.where(GAP, np.inf, X), Y), "X must be finite.*got inf in row 5"),
        ((X, np.where(GAP, -np.inf, Y)), "y must be finite.*got -inf in row 5"),
        ((X, Y * 1e200), "y must be finite and at most 1e\\+100"),
        ((X, Y, np.where(GAP, -1, 1)), "sample_weight must be .*not negative.*got -1 in row 5"),
        ((X, Y, np.where(GAP, np.nan, 1)), "sample_weight must be finite.*got nan"),
        ((X, Y * 1e-170), "y must be constant, or vary by at least 1e-100"),
        ((X, Y, []), "sample_weight must be of the same length as the data, 40; got 0"),
        ((X, Y, None, 0 * X), "score_weight must be positive"),
        ((X.astype(str), Y), "X must be numbers or dates, not text"),
        ((pd.Series(["a"] * 40), Y), "X must be numbers or dates, not text; got 'a'"),
        ((X, DATES), "y must hold numbers; got dates"),
        ((X + 0j, Y), "X must be real"),
        ((3.0, Y), "X must be a sequence"),
        (([[1, 2], [3]], [1, 2]), "X must be rectangular"),
        ((X.reshape(10, 2, 2), Y), r"X must be of shape \(n,\) or \(n, p\)"),
        ((X, np.c_[Y, Y]), "y must be one value a row"),
    ],
)
def test_bad_data(make, arguments, message):
    with pytest.raises(ValueError, match=message):
        make().fit(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"span": 0}, "span must be above zero and finite; got 0"),
        ({"span": np.nan}, "span must be above zero and finite; got nan"),
        ({"span": "wide"}, "span must be a number, a sequence of candidates or 'auto'; got 'wide'"),
        ({"span": []}, "span must list from 1"),
        ({"span": True}, "span must be a number; got True"),
        ({"degree": 4}, "degree must be from 0 to 3; got 4"),
        ({"degree": 1.5}, "degree must be a whole number; got 1.5"),
        ({"degree": 10**30}, "degree must be at most"),
        ({"robust_iterations": -1}, "robust_iterations must be from 0 to 1000; got -1"),
        ({"kernel": "gaussian"}, "kernel must be one of 'tricube'.*got 'gaussian'"),
        ({"neighbors": 41}, "neighbors must be from 2 to the number of usable rows, 40; got 41"),
        ({"neighbors": 9, "span": "auto"}, "span must be left alone when neighbors is given"),
        ({"criterion": "reml"}, "criterion must be 'auto', 'loo', 'gcv' or 'aicc'"),
        ({"n_jobs": 0}, "n_jobs must be None"),
    ],
)
def test_bad_loess_options(options, message):
    with pytest.raises(ValueError, match=message):
        planish.Loess(**options).fit(X, Y)


def test_bad_queries():
    with pytest.raises(NotFittedError):
        planish.Loess().predict(X)
    model = planish.Loess().fit(DATES, Y)
    with pytest.raises(ValueError, match="X must hold dates; got numbers"):
        model.predict(X)
    with pytest.raises(ValueError, match="X has 2 features, but Loess is expecting 1"):
        model.predict(np.c_[DATES, DATES])
    with pytest.raises(ValueError, match="at must be one predictor"):
        planish.lowess(X, Y, at=np.c_[X, X])
    with pytest.raises(ValueError, match="at must be finite"):
        planish.lowess(X, Y, at=[np.inf])
    with pytest.raises(ValueError, match="x must be one predictor"):
        planish.lowess(np.c_[X, X], Y)


def test_a_failed_fit_leaves_the_earlier_one():
    model = planish.Loess().fit(DATES, Y)
    before = model.predict(DATES)
    with pytest.raises(ValueError, match="same length"):
        model.fit(X, Y[1:])
    assert_array_equal(model.predict(DATES), before)
