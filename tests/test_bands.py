"""The default errors and bands, against a known truth."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import planish
from models import ONE_PREDICTOR, SEVERAL_PREDICTORS, each
from noises import NOISES, arma

X = np.linspace(0, 1, 1000)
WAVE = np.sin(7 * X)


def inside(ends, values):
    return (ends[0] <= values) & (values <= ends[1])


def half_width(model, at, **options):
    lower, upper = model.predict_interval(at, **options)
    return (upper - lower) / 2


@pytest.mark.parametrize("make", [planish.SmoothingSpline, planish.Loess])
@pytest.mark.parametrize("kind", NOISES)
def test_each_kind_of_interval_covers(kind, make):
    rng, held = np.random.default_rng(0), []
    for _ in range(60):
        y, new = (WAVE + 0.3 * NOISES[kind](rng, len(X)) for _ in range(2))
        model = make().fit(X, y)
        slope, error = model.derivative(X, return_std=True)
        fifths = inside(model.predict_interval(X, kind="prediction"), new).reshape(5, -1)
        held.append(
            [
                inside(model.predict_interval(X), WAVE).mean(),
                inside(model.predict_interval(X, kind="simultaneous"), WAVE).all(),
                np.mean(abs(slope - 7 * np.cos(7 * X)) < 1.96 * error),
                *fifths.mean(axis=1),
            ]
        )
    pointwise, whole, slopes, *new_rows = np.mean(held, axis=0)
    assert 0.92 < pointwise < 0.995
    assert whole >= 0.9
    assert slopes > 0.9
    assert_allclose(new_rows, 0.95, atol=0.03)


@pytest.mark.parametrize("make", [planish.Loess, planish.KNNRegression, planish.RBFNetwork])
def test_bands_cover_a_surface_with_unequal_noise(make):
    rng, held = np.random.default_rng(0), []
    for x in rng.uniform(0, 1, (15, 300, 2)):
        truth = np.sin(6 * x[:, 0]) + x[:, 1]
        model = make().fit(x, rng.normal(truth, 0.1 + 0.4 * x[:, 1]))
        held.append(inside(model.predict_interval(x), truth))
    assert 0.9 < np.mean(held) < 0.99


def test_standard_errors_match_the_scatter_of_fits_under_correlation():
    rng, at = np.random.default_rng(0), [0.2, 0.5, 0.8]
    fits = [
        planish.Loess(0.3).fit(X, WAVE + (0.1 + X / 2) * arma(rng, len(X), [0.7])).predict(at, True)
        for _ in range(150)
    ]
    values, errors = np.swapaxes(fits, 0, 1)
    assert_allclose(errors.mean(axis=0), values.std(axis=0), rtol=0.2)


def test_the_textbooks_simultaneous_band_covers_an_unbiased_fit():
    rng = np.random.default_rng(0)
    model, x = planish.Loess(0.3, errors="independent"), X[::10]
    bands = (
        model.fit(x, rng.normal(x)).predict_interval(x, 0.9, "simultaneous") for _ in range(500)
    )
    assert np.mean([inside(band, x).all() for band in bands]) == pytest.approx(0.92, abs=0.04)


@each(ONE_PREDICTOR)
def test_errors_change_no_value_and_depend_on_no_unit_order_or_thread(make):
    rng = np.random.default_rng(0)
    x, y = X[::4], WAVE[::4] + 0.3 * NOISES["correlated and growing"](rng, 250)
    model, order = make(n_jobs=2).fit(x, y), rng.permutation(250)
    assert_array_equal(model.fitted_, make(errors="independent").fit(x, y).fitted_)
    band = np.array(model.predict_interval(x, kind="simultaneous"))
    assert_array_equal(make(n_jobs=1).fit(x, y).predict_interval(x, kind="simultaneous"), band)
    rescaled = make().fit(1000 * x[order] + 5, 40 * y[order] - 7)
    ends = np.array(rescaled.predict_interval(1000 * x + 5, kind="simultaneous"))
    assert_allclose((ends + 7) / 40, band, atol=5e-3)


@each(SEVERAL_PREDICTORS)
def test_a_band_on_two_predictors_is_about_as_wide_as_the_error(make):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (200, 2))
    model = make().fit(x, rng.normal(np.sin(3 * x).sum(axis=1), 0.2))
    assert 0.04 < np.median(half_width(model, x)) < 0.25


def test_a_nearly_noiseless_growth_curve_has_a_modest_band():
    x, y = [*range(0, 21, 2), 21], [43, 39, 55, 67, 84, 99, 115, 138, 163, 187, 198, 202]
    assert 1 < half_width(planish.SmoothingSpline().fit(x, y), 10) < 8


def test_a_kernel_that_all_but_interpolates_has_a_modest_band():
    model = planish.KernelRegression().fit(range(10), [3, 4, 6, 7, 9, 10, 12, 13, 15, 16])
    assert 0.1 < half_width(model, 4) < 3


@pytest.mark.parametrize(
    "model", [planish.SmoothingSpline(0), planish.KNNRegression(1), planish.Loess(neighbors=3)]
)
def test_an_interpolant_is_as_unsure_as_one_row(model):
    model.fit(X[::10], np.random.default_rng(0).normal(WAVE[::10], 0.3))
    assert 0.5 < half_width(model, X[::10]).mean() < 0.9


def test_prediction_intervals_are_narrow_where_the_rows_agree():
    days = np.repeat([*range(0, 21, 2), 21], 48)
    weight = 41 * np.exp(0.08 * days) * np.random.default_rng(0).lognormal(0, 0.03 + days / 70)
    lower, upper = (
        planish.SmoothingSpline().fit(days, weight).predict_interval(0, kind="prediction")
    )
    assert 25 < lower < 39
    assert 43 < upper < 57


def test_outliers_that_a_robust_fit_rejects_do_not_widen_its_band():
    y = np.random.default_rng(0).normal(WAVE, 0.2)
    spoiled = np.where(np.arange(len(X)) % 40 == 7, 50, y)
    clean, robust = (planish.Loess(0.3, robust_iterations=3).fit(X, one) for one in (y, spoiled))
    assert half_width(robust, X).mean() == pytest.approx(half_width(clean, X).mean(), rel=0.15)


def test_a_season_is_noise_to_a_deliberate_trend():
    co2 = planish.datasets.load("co2")
    model = planish.SmoothingSpline(df=12).fit(co2.index, co2)
    widths = half_width(model, co2.index)
    assert widths.max() < 1.5
    assert abs(np.diff(widths[100:-100], 2)).max() < 0.002
    assert 365.25 * half_width(model, co2.index, derivative=1).max() < 1
    assert model.noise_.period == pytest.approx(365, abs=5)
    assert "counts as noise, not bias" in model.summary()
    assert inside(model.predict_interval(co2.index, kind="prediction"), co2).mean() > 0.9


def test_two_rows_get_the_textbooks_errors():
    model = planish.KNNRegression(2).fit([0, 1], [0, 2])
    assert_allclose(model.predict(0.5, return_std=True), [[1], [1]])
    with pytest.raises(ValueError, match="at least 3 usable rows to show any noise; got 2"):
        _ = model.noise_


def test_bad_requests():
    with pytest.raises(ValueError, match="errors must be one of 'auto', 'independent'"):
        planish.Loess(errors="robust").fit(X, WAVE)
    with pytest.raises(ValueError, match="'confidence' or 'simultaneous' for a derivative"):
        planish.Loess().fit(X, WAVE).predict_interval(X, kind="prediction", derivative=1)
