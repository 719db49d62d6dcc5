"""The modules for two instruction sets give the same answers."""

import os
import pickle
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import planish
from designs import sample, sample_several
from models import ONE_PREDICTOR
from planish._core import CPU

pytestmark = pytest.mark.skipif(CPU == "baseline", reason="needs a second module")

SEARCHES = [
    planish.Loess("auto"),
    planish.KernelRegression(),
    planish.KernelRegression(kernel="epanechnikov", degree=1),
    planish.KNNRegression(),
    planish.KNNRegression(weights="linear"),
    planish.RBFNetwork(),
]
SPLINES = [
    kind(criterion=criterion)
    for kind in (planish.SmoothingSpline, planish.PenalizedSpline)
    for criterion in ("gcv", "loo", "reml")
]


def on_the_baseline_module(expression, **names):
    code = (
        "import pickle, sys; names = pickle.load(sys.stdin.buffer);"
        f"pickle.dump(eval({expression!r}, names), sys.stdout.buffer)"
    )
    environment = {**os.environ, "PLANISH_CPU": "baseline"}
    command = [sys.executable, "-c", code]
    return pickle.loads(
        subprocess.check_output(command, input=pickle.dumps(names), env=environment)
    )


def test_both_choose_the_same_smoothing():
    jobs = [
        (clone(model), *sample(design, n))
        for model in SEARCHES + SPLINES
        for design, n in (("uniform", 30), ("lognormal", 200), ("tied", 1500), ("uniform", 20_000))
    ]
    jobs += [(clone(model), *sample_several("uniform", 300)) for model in SEARCHES]
    jobs.append((planish.ExactRBFNetwork(), *sample_several("uniform", 100)))
    theirs = on_the_baseline_module("[m.fit(x, y).smoothing_ for m, x, y in jobs]", jobs=jobs)
    for (model, x, y), chosen in zip(jobs, theirs, strict=True):
        assert model.fit(x, y).smoothing_ == pytest.approx(chosen, rel=1e-6), (model, len(x))


def test_one_loads_what_the_other_stored():
    x, y = sample("uniform", 100)
    models = [clone(model).fit(x, y) for model in ONE_PREDICTOR.values()]
    theirs = on_the_baseline_module("[model.predict(x) for model in models]", models=models, x=x)
    assert_allclose(theirs, [model.predict(x) for model in models], atol=1e-8)
