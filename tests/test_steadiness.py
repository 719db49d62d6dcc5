"""Local fits between their rows, and robust fits beside a flat stretch."""

import numpy as np
import pytest

import planish

NEAR_TIES = (np.array([1, 2, 5])[:, None] + [0, 0.001, 0.002, 0.003]).ravel()
GAP = np.array([0, 1, 2, 3, 4, 5, 7, 9, 11, 45, 50, 58.0])
LOCAL_FITS = {
    "loess": planish.Loess(),
    "narrow line": planish.Loess(0.2, degree=1),
    "narrow cubic": planish.Loess(0.4, degree=3),
    "robust": planish.Loess(0.5, robust_iterations=2),
    "gaussian": planish.KernelRegression(0.05, degree=1),
    "compact": planish.KernelRegression(0.3, degree=2, kernel="epanechnikov"),
    "compact mean": planish.KernelRegression(0.3, degree=0, kernel="biweight"),
}
each_local_fit = pytest.mark.parametrize("model", LOCAL_FITS.values(), ids=LOCAL_FITS)


def test_near_ties_do_not_throw_the_curve():
    y = [10, 11, 9, 10.5, 12, 11, 13, 12.5, 15, 14, 16, 14.5]
    curve = planish.Loess().fit(NEAR_TIES, y).predict(np.linspace(1, 5.003, 4000))
    assert 9 <= curve.min() <= curve.max() <= 16.01
    assert 0.5 < planish.lowess([0, 1, 1.01, 3, 4, 5], [0, 1, 1.2, 1, 0, 1], 0.5, at=[1.9]) < 2


def test_a_gap_is_crossed_without_a_swing_and_with_a_wide_band():
    model = planish.Loess().fit(GAP, [90, 88, 85, 80, 78, 72, 60, 47, 25, 18, 15, 12])
    curve, errors = model.predict(np.linspace(11, 45, 500), return_std=True)
    assert curve.min() > -40
    assert errors.max() > 1.3 * model.predict([4], return_std=True)[1]


@each_local_fit
def test_tied_x_leave_no_jump(model):
    x = np.repeat([0.5, 1, 2, 3, 5], 20)
    model.fit(x, 10 * np.log(x) + np.random.default_rng(0).normal(0, 3, 100))
    assert abs(np.diff(model.predict(np.linspace(0.5, 5, 9001)))).max() < 0.2


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("span", [0.1, 0.5])
def test_a_widened_window_keeps_polynomials_and_their_slopes_exact(degree, span):
    truth, at = np.polynomial.Polynomial([3, -1, 0.2, 0.01][: degree + 1]), np.arange(0.5, 58)
    model = planish.Loess(span, degree=degree).fit(GAP, truth(GAP))
    is_kept = np.isclose(model.predict(at), truth(at), rtol=1e-7, atol=1e-7)
    # No window pins a cubic down in so long a gap.
    assert is_kept[(at < 11) | (degree < 3)].all()
    np.testing.assert_allclose(model.derivative(at[:9]).ravel(), truth.deriv()(at[:9]), atol=1e-6)


def test_many_rows_on_one_side_of_a_gap_do_not_swing_across_it():
    x = np.r_[np.linspace(0, 1, 3000), np.linspace(5, 6, 3000)]
    assert abs(planish.Loess(0.3).fit(x, np.sin(3 * x)).predict(np.linspace(1, 5, 200))).max() < 3


@pytest.mark.parametrize("rows", [60, 20_000])
@pytest.mark.parametrize("far", [[50, -20], [1e4]])
def test_a_slope_is_not_carried_far_toward_a_far_row(rows, far):
    x = np.r_[np.linspace(0, 1, rows), far]
    y = np.sin(6 * np.tanh(x)) + np.random.default_rng(0).normal(0, 0.3, len(x))
    between = np.r_[1 + np.geomspace(0.01, far[0] - 1, 200), np.linspace(x.min(), 0, 50)]
    assert abs(planish.Loess().fit(x, y).predict(between)).max() < 1.5 * np.ptp(y)


@pytest.mark.parametrize("span", [0.1, 0.3, 0.75])
def test_several_predictors_stay_sane_between_clusters(span):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.uniform(0, 1, (9, 2)), 8, axis=0) + rng.normal(0, 1e-3, (72, 2))
    y = x.sum(axis=1) + rng.normal(0, 0.1, 72)
    between = rng.dirichlet(np.full(9, 0.3), 500) @ x[::8]
    assert abs(planish.Loess(span).fit(x, y).predict(between) - between.sum(axis=1)).max() < 0.6


def test_a_grid_of_doses_leaves_no_jump():
    rng = np.random.default_rng(0)
    x = np.repeat([[a, b] for a in (0.5, 1, 2) for b in (0, 1)], 10, axis=0)
    model = planish.Loess(0.5).fit(x, 10 * np.log(x[:, 0]) + x[:, 1] + rng.normal(size=60))
    path = np.c_[np.linspace(0.5, 2, 3001), np.zeros(3001)]
    assert abs(np.diff(model.predict(path))).max() < 0.2


@pytest.mark.parametrize("iterations", ["auto", 3])
@pytest.mark.parametrize("start", [120, 236, 330])
def test_a_flat_stretch_does_not_make_a_ramp_outliers(iterations, start):
    x = np.arange(400)
    ramp = np.maximum(0, x - start)
    for seed in range(100):
        y = ramp * (1 + np.random.default_rng(seed).normal(0, 0.1, 400))
        end = planish.lowess(x, y, 0.3, robust_iterations=iterations)[-1]
        assert end == pytest.approx(ramp[-1], rel=0.2)


def test_outliers_on_a_ramp_are_still_dropped():
    x = np.arange(400)
    ramp = np.maximum(0, x - 236)
    y = ramp * (1 + np.random.default_rng(0).normal(0, 0.1, 400))
    y[[50, 300, 350]] += 2000
    assert abs(planish.lowess(x, y, 0.3, robust_iterations=3) - ramp).max() < 15


@pytest.mark.parametrize("kind", ["0/1", "counts", "rainfall"])
def test_rare_events_are_not_outliers(kind):
    rng = np.random.default_rng(0)
    p = rng.beta(1, 6, 5000)
    happens = rng.random(5000) < p
    y = {"0/1": happens, "counts": rng.poisson(p), "rainfall": happens * rng.exponential(1, 5000)}
    assert abs(planish.lowess(p, y[kind]) - p).mean() < 0.02


def test_each_series_gets_its_own_number_of_iterations():
    x = np.arange(60.0)
    events, spiked = x % 7 == 0, np.where(x == 30, 50, 2)
    smoothed = planish.lowess(x, np.c_[events, spiked])
    np.testing.assert_array_equal(smoothed[:, 0], planish.lowess(x, events, robust_iterations=0))
    np.testing.assert_allclose(smoothed[:, 1], 2)
