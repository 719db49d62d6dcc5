"""What must hold for every estimator on any data."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from sklearn.base import clone

import planish
from designs import sample_several
from models import ONE_PREDICTOR, SEVERAL_PREDICTORS

CASES = [(name, model, 1) for name, model in ONE_PREDICTOR.items()]
CASES += [(f"{name} on two", model, 2) for name, model in SEVERAL_PREDICTORS.items()]
# Training to a tolerance magnifies rounding, so it has no exact invariants.
SOLVED = [case for case in CASES if case[0] not in ("network on two", "trained network on two")]
SOLVED.append(("direct network on two", planish.RBFNetwork(), 2))


def each_of(cases):
    return pytest.mark.parametrize(
        ("model", "predictors"), [case[1:] for case in cases], ids=[case[0] for case in cases]
    )


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


seeds = st.integers(0, 2**32 - 1)
designs = st.sampled_from(["uniform", "lognormal"])
powers = st.integers(-30, 30)


def fitted(model, x, y, weights=None):
    return clone(model).fit(x, y, weights).predict(x)


@each_of(SOLVED)
@seeded(5)
@given(seed=seeds, design=st.sampled_from(["uniform", "lognormal", "tied"]))
def test_row_order(model, predictors, seed, design):
    x, y = sample_several(design, 200, predictors, seed)
    order = np.random.default_rng(seed).permutation(200)
    assert_allclose(fitted(model, x[order], y[order]), fitted(model, x, y)[order], atol=1e-6)


@each_of(SOLVED)
@seeded(5)
@given(seed=seeds, design=designs, x_power=powers, y_power=powers, shift=st.floats(-100, 100))
def test_shift_and_scale(model, predictors, seed, design, x_power, y_power, shift):
    x, y = sample_several(design, 200, predictors, seed)
    x_unit, y_unit = 3.0**x_power, 3.0**y_power
    moved = fitted(model, (x + shift) * x_unit, (y + shift) * y_unit)
    assert_allclose(moved / y_unit - shift, fitted(model, x, y), atol=1e-5)


@each_of(CASES)
@seeded(3)
@given(seed=seeds, design=designs)
def test_weight_zero_is_a_row_removed(model, predictors, seed, design):
    x, y = sample_several(design, 100, predictors, seed)
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(size=100) * (rng.random(100) < 0.8)
    kept = weights > 0
    assert_allclose(
        fitted(model, x, y, weights),
        clone(model).fit(x[kept], y[kept], weights[kept]).predict(x),
        atol=1e-9,
    )


@pytest.mark.parametrize(
    ("model", "predictors", "degree"),
    [
        (planish.Loess(0.3, degree=3, robust_iterations=2), 1, 3),
        (planish.Loess(0.4), 2, 2),
        (planish.Loess(0.4, surface="interpolate"), 2, 2),
        (planish.KernelRegression(1, degree=2), 1, 2),
        (planish.KernelRegression(1, degree=1), 3, 1),
        (planish.KernelRegression(kernel="spline"), 1, 0),
        (planish.KNNRegression(), 2, 0),
        (planish.SmoothingSpline(5), 1, 1),
        (planish.PenalizedSpline(1e6, penalty_order=4), 1, 3),
        (planish.RBFNetwork(), 2, 0),
        (planish.ExactRBFNetwork(), 2, 0),
    ],
)
@seeded(5)
@given(seed=seeds)
def test_polynomials_are_reproduced(model, predictors, degree, seed):
    x = sample_several("uniform", 300, predictors, seed)[0]
    rng = np.random.default_rng(seed)
    y = np.polyval(rng.normal(size=degree + 1), x @ rng.normal(size=predictors) / 10)
    assert_allclose(fitted(model, x, y), y, atol=1e-9)


finite = st.floats(allow_nan=False, allow_infinity=False)
values = st.one_of(st.integers(-3, 3).map(float), st.floats(-1e100, 1e100), st.floats(-1, 1))


def assert_finite_throughout(fit, x):
    assert np.isfinite(np.r_[fit.predict(x), fit.fitted_, fit.leverage_]).all()
    if not np.isnan(fit.sigma_):  # A fit that interpolates has no standard errors.
        assert np.isfinite(fit.predict(x, return_std=True)).all()


def draw_data(data, rows, predictors, elements, weight_range):
    x = data.draw(arrays(float, (rows + 3, predictors), elements=elements))
    y = data.draw(arrays(float, rows, elements=elements))
    weights = data.draw(st.none() | arrays(float, rows, elements=st.floats(*weight_range)))
    return x, y, weights


def fitting_options(model, x):
    """Leave the number of centres to a network that has too few distinct rows for its own."""
    is_network = "n_centers" in model.get_params()
    return {"n_centers": "auto"} if is_network and len(np.unique(x, axis=0)) < 20 else {}


@each_of(CASES)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@seeded(15)
@given(data=st.data(), rows=st.integers(14, 90))
def test_moderate_input_is_always_fitted(model, predictors, data, rows):
    elements = st.integers(-3, 3).map(float) | st.integers(-(10**9), 10**9).map(lambda i: i / 1000)
    x, y, weights = draw_data(data, rows, predictors, elements, (1e-3, 1e3))
    fit = clone(model).set_params(**fitting_options(model, x[3:])).fit(x[3:], y, weights)
    assert_finite_throughout(fit, x)


LIMITS = "must be|must lie within|must fit in a double|range of doubles|too wide for ridge"


@each_of(CASES)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@seeded(20)
@given(data=st.data(), rows=st.integers(2, 90))
def test_extreme_input_gives_finite_output_or_names_a_limit(model, predictors, data, rows):
    elements = data.draw(st.sampled_from([values, values, values, finite]))
    x, y, weights = draw_data(data, rows, predictors, elements, (1e-100, 1e100))
    try:
        assert_finite_throughout(clone(model).fit(x[3:], y, weights), x)
    except ValueError as error:
        if not re.search(LIMITS, str(error)):
            raise
