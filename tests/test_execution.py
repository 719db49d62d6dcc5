"""Threads and instruction sets."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import planish
from designs import sample, sample_several
from models import ANY_SIZE, SEVERAL_PREDICTORS, each
from planish import _core


def python(code, **variables):
    return subprocess.run(
        [sys.executable, "-c", code],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )


def assert_same_for_any_thread_count(make, x, y):
    def results(n_jobs):
        model = make(n_jobs=n_jobs).fit(x, y)
        return np.r_[*model.predict(x[::-3], return_std=True), model.loo_residuals_, model.df_]

    alone = results(1)
    for n_jobs in (2, 7):
        assert_array_equal(results(n_jobs), alone)


@each(ANY_SIZE)
@pytest.mark.parametrize("design", ["lognormal", "tied"])
def test_bit_identical_for_any_thread_count(make, design):
    assert_same_for_any_thread_count(make, *sample(design, 34_000))


@each(SEVERAL_PREDICTORS)
def test_bit_identical_with_several_predictors(make):
    assert_same_for_any_thread_count(make, *sample_several("uniform", 450))


def test_many_series_are_bit_identical_for_any_thread_count():
    x, y = sample("uniform", 500)
    series = y[:, None] + np.random.default_rng(0).normal(size=(500, 64))
    assert_array_equal(planish.lowess(x, series, n_jobs=5), planish.lowess(x, series, n_jobs=1))


def test_the_environment_chooses_the_module():
    code = "import planish._core as c; print(c.core.__name__)"
    assert python(code, PLANISH_CPU=_core.CPU).stdout.strip() == f"planish._core_{_core.CPU}"
    assert "PLANISH_CPU must name a module" in python(code, PLANISH_CPU="z80").stderr


WHOLE_ANALYSES = {
    "additive": lambda x, y, n: (
        planish.AdditiveModel(time=0, n_jobs=n).fit(x.round(2), y).predict_interval(x)
    ),
    "counts": lambda x, y, n: (
        planish.PenalizedSpline(family="poisson", n_jobs=n).fit(x, np.exp(y).round()).fitted_
    ),
    "quantile": lambda x, y, n: (
        planish.PenalizedSpline(quantile=0.9, shape="increasing", n_jobs=n).fit(x, x * y).fitted_
    ),
    "causal": lambda x, y, n: planish.smooth(
        x, y, planish.Loess(neighbors=80), causal=True, n_jobs=n
    ),
    "seasons": lambda x, y, n: planish.stl(np.where(x < 0.1, np.nan, y), 12, n_jobs=n).trend,
    "wide windows": lambda x, y, n: planish.lowess(x, y, n_jobs=n),
}


@pytest.mark.parametrize("analysis", WHOLE_ANALYSES.values(), ids=list(WHOLE_ANALYSES))
def test_whole_analyses_are_bit_identical_for_any_thread_count(analysis):
    x, y = sample("uniform", 40_000)
    assert_array_equal(analysis(x, y, 1), analysis(x, y, 5))
