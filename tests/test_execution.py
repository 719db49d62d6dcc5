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
