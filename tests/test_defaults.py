"""What the defaults give on awkward data whose truth is known."""

import pickle

import numpy as np
import pytest
import scipy.linalg
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold, cross_val_score

import planish
from models import each_automatic, rms


def noisy_sine(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, n)
    return x, np.sin(6 * x) + rng.normal(0, 0.3, n)


def test_a_far_row_does_not_make_loess_interpolate():
    x = np.r_[1:41, 200]
    assert 5 < planish.Loess("auto").fit(x, np.sin(x / 5) + 0.3 * (-1.0) ** x).df_ < 8


@each_automatic
@pytest.mark.parametrize("copies", [2, 3])
def test_rows_entered_again_are_smoothed_like_the_rows_themselves(make, copies):
    x, y = noisy_sine(120)
    once, again = make().fit(x, y), make().fit(np.tile(x, copies), np.tile(y, copies))
    assert again.selection_.copies == copies
    assert again.df_ == pytest.approx(once.df_, rel=0.15)
    assert f"rows entered {copies} times count once" in again.summary()


def test_some_rows_entered_twice_do_not_lead_to_interpolation():
    x, y = noisy_sine(120)
    model = planish.KernelRegression().fit(np.r_[x, x[:70]], np.r_[y, y[:70]])
    assert 1.5 < model.selection_.copies < 2
    assert model.df_ < 20


@pytest.mark.parametrize("rows_a_site", [2, 5, 60])
@pytest.mark.parametrize("kind", ["0/1", "counts", "rounded", "steep and rounded"])
def test_rows_that_agree_by_chance_keep_their_weight(kind, rows_a_site):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = np.repeat(np.linspace(0, 1, 50), rows_a_site)
        y = {
            "0/1": rng.random(len(x)) < x,
            "counts": rng.poisson(3 * x),
            "rounded": rng.normal(5 * x).round(),
            "steep and rounded": rng.normal(500 * x).round(),
        }[kind]
        assert planish.SmoothingSpline().fit(x, y).selection_.copies == 1


@each_automatic
def test_small_noisy_samples_are_never_interpolated(make):
    for seed in range(25):
        model = make().fit(*noisy_sine(12, seed))
        assert not model.selection_.noiseless
        assert model.df_ < 10.5


@each_automatic
@pytest.mark.parametrize("n", [15, 200])
def test_a_noiseless_function_is_recovered_as_well_as_by_cross_validation(make, n):
    x, between = np.linspace(0, 1, n), np.linspace(0, 1, 777)
    model, textbook = (make(criterion=name).fit(x, np.sin(6 * x)) for name in ("auto", "loo"))
    errors = [rms(fit.predict(between) - np.sin(6 * between)) for fit in (model, textbook)]
    assert errors[0] <= 1.5 * errors[1] + 1e-6
    assert "no noise" in model.selection_.description


@each_automatic
def test_a_named_criterion_has_no_guards(make):
    x, y = noisy_sine(60)
    found = make(criterion="aicc").fit(np.tile(x, 2), np.tile(y, 2)).selection_
    assert (found.criterion, found.automatic, found.copies) == ("aicc", False, 1)


@pytest.mark.parametrize("network", [planish.RBFNetwork, planish.ExactRBFNetwork])
def test_a_network_stays_between_replicated_doses(network):
    dose = np.repeat(12.5 / 2.0 ** np.r_[0:7, 8], 22)
    for seed in range(5):
        density = 2.4 * dose / (4 + dose) + np.random.default_rng(seed).normal(0, 0.04, len(dose))
        assert network().fit(dose, density).predict(9)[0] == pytest.approx(1.66, abs=0.2)


@pytest.mark.parametrize("make", [planish.RBFNetwork, planish.PenalizedSpline])
def test_a_basis_grows_to_a_signal_that_it_cannot_see_at_first(make):
    t = np.arange(1000)
    truth = np.sin(np.pi * t / 10)
    model = make().fit(t, truth + np.random.default_rng(0).normal(0, 0.1, 1000))
    assert rms(model.fitted_ - truth) < 0.06


@pytest.mark.parametrize("far", [1e4, -9999, 1e8])
def test_knots_are_not_spent_on_the_space_before_a_far_x(far):
    x = np.r_[np.linspace(0, 1, 99), far]
    y = np.sin(6 * x) + np.random.default_rng(0).normal(0, 0.2, 100)
    model = planish.PenalizedSpline().fit(x, y)
    assert rms((model.fitted_ - np.sin(6 * x))[:-1]) < 0.1
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).fitted_, model.fitted_)


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
@pytest.mark.parametrize("order", [2, 3, 4])
def test_uneven_knots_leave_a_line_free(degree, order):
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1.5, 300)
    noise = rng.normal(size=300)
    model = planish.PenalizedSpline(degree=degree, penalty_order=order)
    plain = model.fit(x, noise).fitted_
    assert np.ptp(np.diff(model.to_scipy().x[1:-1])) > 1
    np.testing.assert_allclose(model.fit(x, noise + 3 * x).fitted_ - 3 * x, plain, atol=1e-3)


def test_uneven_knots_give_the_smoothing_spline_when_every_x_is_one():
    x = np.repeat(2.0 ** np.arange(9), 4)
    y = np.log(x) + np.random.default_rng(0).normal(0, 0.3, len(x))
    model, at = planish.PenalizedSpline().fit(x, y), np.geomspace(1, 256, 50)
    natural = planish.SmoothingSpline(df=model.df_).fit(x, y)
    np.testing.assert_allclose(model.predict(at), natural.predict(at), atol=0.05)
    np.testing.assert_allclose(model.to_scipy()(at), model.predict(at), atol=1e-10)
    np.testing.assert_allclose(model.to_scipy()(at, 1), model.derivative(at).ravel(), atol=1e-10)


def test_a_given_lam_or_df_has_forty_even_b_splines_if_those_suffice():
    x = np.random.default_rng(0).lognormal(0, 1, 400)
    for given in {"lam": 2.0}, {"df": 6}:
        np.testing.assert_array_equal(
            planish.PenalizedSpline(**given).fit(x, np.sin(x)).fitted_,
            planish.PenalizedSpline(**given, n_basis=40).fit(x, np.sin(x)).fitted_,
        )
    assert planish.PenalizedSpline(df=60).fit(range(400), x).df_ == pytest.approx(60)


@pytest.mark.parametrize(
    ("rows", "predictors", "degree"), [(20, 4, 2), (300, 5, 1), (500, 5, 2), (20, 10, 0)]
)
def test_loess_takes_a_degree_that_the_rows_support(rows, predictors, degree):
    x = np.random.default_rng(0).normal(size=(rows, predictors))
    assert planish.Loess().fit(x, x[:, 0]).degree_ == degree


def test_loess_predicts_from_ten_predictors():
    x, y = load_diabetes(return_X_y=True)
    folds = KFold(5, shuffle=True, random_state=0)
    assert cross_val_score(planish.Loess(), x, y, cv=folds).mean() > 0.45


@pytest.mark.parametrize("spread", [0.1, 0.3])
@pytest.mark.parametrize("network", [planish.RBFNetwork, planish.ExactRBFNetwork])
def test_a_networks_score_is_its_restricted_likelihood(network, spread):
    # A steep line leaves no overshoot in any gap, whose cost would add to the score.
    x = np.repeat(np.linspace(0, 1, 61), 2)
    y = 40 * x + np.random.default_rng(0).normal(0, 0.05, len(x))
    model, spare = network(spread=spread).fit(x, y), len(x) - 1

    def units(a, b):
        return np.exp(-np.log(2) * (np.subtract.outer(a, b) / spread) ** 2)

    features = units(x, model.centers_.ravel())
    kernel = features @ features.T if network is planish.RBFNetwork else units(x, x)
    contrasts = scipy.linalg.null_space(np.ones((1, len(x))))
    covariance = np.eye(spare) + contrasts.T @ kernel @ contrasts / model.ridge_
    squares = y @ contrasts @ np.linalg.solve(covariance, contrasts.T @ y)
    score = spare * np.log(squares / spare) + (1 + 3 / spare) * np.linalg.slogdet(covariance)[1]
    assert model.selection_.best_score == pytest.approx(score / len(x), abs=1e-4)
