"""Both RBF networks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

import planish
from designs import sample, sample_several
from planish import ExactRBFNetwork, RBFNetwork

both = pytest.mark.parametrize("network", [RBFNetwork, ExactRBFNetwork])


def design(model, x):
    x = x.reshape(len(x), -1)
    return np.c_[np.ones(len(x)), 0.5 ** ((cdist(x, model.centers_) / model.spreads_) ** 2)]


@pytest.mark.parametrize(("spread", "ridge"), [(1.5, 0.1), (1.5, 0), (6, 1e-9), (0.2, 30)])
@pytest.mark.parametrize("kind", ["uniform", "tied"])
def test_direct_solver_against_least_squares(kind, spread, ridge):
    x, y = sample_several(kind, 80)
    x, y = np.tile(x, (3, 1))[:200], np.r_[y, y + 0.1, y - 0.3][:200]
    w = np.random.default_rng(0).lognormal(size=200)
    model = RBFNetwork(15, spread=spread, ridge=ridge, scale=False, errors="independent")
    model.fit(x, y, w)
    stacked = np.vstack([design(model, x) * np.sqrt(w)[:, None], np.sqrt(ridge) * np.eye(16)[1:]])
    inverse = np.linalg.pinv(stacked)
    matrix = design(model, x) @ inverse[:, :200] * np.sqrt(w)
    assert_allclose(model.predict(x), matrix @ y, atol=1e-8)
    assert_allclose(design(model, x) @ np.r_[model.intercept_, model.coef_], matrix @ y, atol=1e-8)
    assert_allclose(model.leverage_, np.diag(matrix), atol=1e-8)
    assert_allclose(model.loo_residuals_, (y - matrix @ y) / (1 - np.diag(matrix)), atol=1e-7)
    squares = w @ (y - matrix @ y) ** 2
    assert model.loss_curve_ == pytest.approx([squares + ridge * model.coef_ @ model.coef_])
    assert model.sigma_**2 == pytest.approx(squares / (200 - np.trace(matrix)))
    errors = model.sigma_ * np.linalg.norm(design(model, x + 0.3) @ inverse, axis=1)
    assert_allclose(model.predict(x + 0.3, return_std=True)[1], errors, rtol=1e-6)


@pytest.mark.parametrize("ridge", [0, [0, 1e-14, 1e-11]])
@pytest.mark.parametrize(("rows", "predictors"), [(12, 3), (60, 1), (60, 2)])
def test_tiny_ridges_are_scored_as_they_are_fitted(rows, predictors, ridge):
    for seed in range(10):
        x, y = sample_several("uniform", rows, predictors, seed)
        model = RBFNetwork(ridge=ridge).fit(x, y)
        assert model.selection_.best_score == pytest.approx(
            np.mean(model.loo_residuals_**2), rel=1e-3
        )


def test_many_units_without_a_ridge():
    x, y = sample_several("uniform", 2500)
    model = RBFNetwork(210, spread=1.05, ridge=0, scale=False).fit(x, y)
    answers = design(model, x)
    assert np.linalg.cond(answers) > 1e5  # Too high for the normal equations
    assert_allclose(model.predict(x), answers @ np.linalg.lstsq(answers, y)[0], atol=1e-7)


@pytest.mark.parametrize("spread", [0.02, 0.2, 3])
@pytest.mark.parametrize("predictors", [1, 2])
def test_scores_of_units_that_reach_few_rows(predictors, spread):
    x, y = sample_several("uniform", 1500, predictors)
    w = np.random.default_rng(0).lognormal(size=1500)
    ridges = np.geomspace(1e-3, 1e3, 11)
    found = RBFNetwork(60, spread=spread, ridge=ridges, criterion="loo").fit(x, y, w).selection_
    fits = (RBFNetwork(60, spread=spread, ridge=ridge).fit(x, y, w) for ridge in ridges)
    assert_allclose(
        found.scores, [np.average(fit.loo_residuals_**2, weights=w) for fit in fits], rtol=1e-8
    )


@pytest.mark.parametrize("kind", ["uniform", "cauchy", "grid", "mostly one value"])
def test_kmeans_centres(kind):
    x, y = sample_several(kind, 400)
    options = {"spread": 1, "ridge": 1, "scale": False}
    centres = RBFNetwork(40, **options).fit(x, y).centers_
    distances = cdist(x, centres)
    assert len(set(distances.argmin(axis=1))) == 40
    means = np.array([x[distances.argmin(axis=1) == k].mean(axis=0) for k in range(40)])
    assert (cdist(x, means).min(axis=1) ** 2).sum() > 0.97 * (distances.min(axis=1) ** 2).sum()
    assert_array_equal(RBFNetwork(40, **options).fit(x[::-1], y).centers_, centres)
    assert not np.allclose(RBFNetwork(40, random_state=1, **options).fit(x, y).centers_, centres)


def test_the_number_of_centres_follows_the_data():
    x, noise = np.linspace(0, 10, 2000), np.random.default_rng(0).normal(0, 0.1, 2000)
    calm, busy = (RBFNetwork().fit(x, np.sin(rate * x) + noise) for rate in (1, 8))
    assert busy.n_centers_ > calm.n_centers_
    assert busy.sigma_ < 0.11


@pytest.mark.parametrize("noise", [0.3, 1e-3, 0])
@pytest.mark.parametrize("predictors", [1, 3])
def test_gradient_training_reaches_the_direct_loss(predictors, noise):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, (500, predictors))
    y = np.sin(x).sum(axis=1) + noise * rng.normal(size=500)
    curve = RBFNetwork(solver="gradient").fit(x, y).loss_curve_
    assert curve[-1] <= 1.01 * RBFNetwork().fit(x, y).loss_curve_[-1]
    assert len(curve) > 3
    assert (np.diff(curve) <= 0).all()


@pytest.mark.parametrize("options", [{"solver": "gradient"}, {"train_units": True}])
def test_a_warning_when_training_is_cut_short(options):
    with pytest.warns(ConvergenceWarning, match="max_iter=2 "):
        RBFNetwork(max_iter=2, **options).fit(*sample("uniform", 300))


@pytest.mark.parametrize("solver", ["direct", "gradient"])
@pytest.mark.parametrize("seed", range(4))
def test_trained_units_resolve_two_scales(solver, seed):
    def truth(x):
        return np.sin(x) + 2 * np.exp(-(((x - 6) / 0.2) ** 2))

    rng = np.random.default_rng(seed)
    x, at = rng.uniform(0, 10, (2, 800))
    y = truth(x) + rng.normal(0, 0.1, 800)
    fits = [RBFNetwork(12, solver=solver, train_units=t).fit(x, y) for t in (False, True)]
    fixed, trained = (np.mean((fit.predict(at) - truth(at)) ** 2) for fit in fits)
    assert trained < 0.2 * fixed


@pytest.mark.parametrize("ridge", [0, 0.05])
@pytest.mark.parametrize("n", [60, 450])
def test_exact_network_against_scipy(n, ridge):
    x, y = sample_several("uniform", n, 3)
    w = np.random.default_rng(0).lognormal(size=n)
    theirs = RBFInterpolator(
        x, y, kernel="gaussian", epsilon=np.sqrt(np.log(2)) / 0.9, smoothing=ridge / w
    )
    model = ExactRBFNetwork(0.9, ridge=ridge, scale=False).fit(x, y, w)
    assert_allclose(model.predict(x + 0.2), theirs(x + 0.2), atol=1e-9)
    assert model.coef_.sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("ridge", [0, 0.05])
def test_exact_network_leave_one_out_equals_refits(ridge):
    x, y = sample_several("grid", 50)
    model = ExactRBFNetwork(0.1, ridge=ridge, scale=False)
    others = ~np.eye(50, dtype=bool)
    refits = [model.fit(x[o], y[o]).predict(x[~o])[0] for o in others]
    assert_allclose(y - model.fit(x, y).loo_residuals_, refits, atol=1e-9)


@both
@pytest.mark.parametrize("kind", ["uniform", "tied", "cauchy"])
def test_the_search_reports_true_scores_and_beats_a_grid(network, kind):
    x, y = sample(kind, 150)
    options = {"criterion": "loo"} | ({"n_centers": 15} if network is RBFNetwork else {})
    model = network(**options).fit(x, y)
    assert model.selection_.best_score == pytest.approx(np.mean(model.loo_residuals_**2), rel=1e-5)
    grid = {"spread": np.geomspace(0.02, 30, 30), "ridge": np.geomspace(1e-6, 100, 30)}
    assert (
        model.selection_.best_score
        <= 1.001 * network(**grid, **options).fit(x, y).selection_.best_score
    )


@both
@pytest.mark.parametrize("unit", [1, 1e-6, 86_400])
def test_a_noisy_sine_is_recovered_in_any_unit(network, unit):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 250)
    y = np.sin(x) + rng.normal(0, 0.3, 250)
    fitted = network().fit(x * unit, y).fitted_
    assert np.std(fitted - np.sin(x)) < 0.08
    assert_allclose(fitted, network().fit(x, y).fitted_, atol=1e-6)


@both
@pytest.mark.parametrize("lags", [1, 3])
@pytest.mark.parametrize("returns", [False, True])
def test_sensible_on_real_prices(network, lags, returns):
    prices = planish.datasets.load("wti").dropna().to_numpy()[-310:]
    series = np.diff(np.log(prices)) if returns else prices
    windows = np.lib.stride_tricks.sliding_window_view(series, lags + 1)
    forecasts = network().fit(windows[:250, :-1], windows[:250, -1]).predict(windows[250:260, :-1])
    assert np.abs(forecasts - series.mean()).max() < 5 * series.std()


def test_noiseless_data_are_interpolated_by_default():
    x = np.linspace(0, 10, 25)
    assert_allclose(
        ExactRBFNetwork().fit(x, np.sin(x)).predict(x[1:] - 0.2), np.sin(x[1:] - 0.2), atol=1e-4
    )


def test_a_repeated_centre():
    x, y = [0, 1, 2, 2, 3, 4], [1, 3, 4, 6, 2, 0]
    assert_allclose(
        ExactRBFNetwork(1, ridge=0).fit(x, y).predict(x), [1, 3, 5, 5, 2, 0], atol=1e-12
    )


def test_a_spread_that_is_too_wide():
    x, y = np.linspace(0, 1, 30), sample("even", 30)[1]
    with pytest.raises(ValueError, match=r"spread 1 is too wide for ridge 0.*ridge='auto'"):
        ExactRBFNetwork(1, ridge=0).fit(x, y)
    model = ExactRBFNetwork([0.03, 1, 100], ridge=0).fit(x, y)
    assert np.isinf(model.selection_.scores[1:]).all()
    assert_allclose(model.predict(x), y, atol=1e-9)
    assert_allclose(ExactRBFNetwork(ridge=0).fit(x, y).predict(x), y, atol=1e-7)


def test_too_many_rows_for_the_exact_network():
    with pytest.raises(
        ValueError, match=r"at most 20000 distinct rows.*need 80 GB. Use RBFNetwork"
    ):
        ExactRBFNetwork().fit(*sample("uniform", 100_000))


@both
def test_degenerate_data(network):
    assert_allclose(network().fit(np.arange(30), np.full(30, 2.5)).predict([3.3, 40]), 2.5)
    assert_allclose(network().fit([1, 1, 1], [1, 2, 6]).predict([1, 5]), 3)
    assert np.isfinite(network().fit([1, 2], [1, 2]).predict([0, 1.5])).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_centers": 21}, "n_centers must be at most the number of distinct rows, 20; got 21"),
        ({"n_centers": "many"}, "n_centers must be a whole number"),
        ({"spread": 0}, "spread must be above zero"),
        ({"ridge": -1}, "ridge must be from 0"),
        ({"solver": "adam"}, "solver must be one of 'direct', 'gradient'; got 'adam'"),
        ({"max_iter": 0}, "max_iter must be at least 1"),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        RBFNetwork(**options).fit(*sample("uniform", 20))
