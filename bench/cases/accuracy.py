"""The defaults against a known truth: their error beside mgcv's, and their bands."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import planish
from bench import coverage
from bench.harness import print_table
from bench.inputs import Floats
from bench.peers.mgcv import fitted_by_reml

_SAMPLES = 40
_Generator = np.random.Generator


def _uniform(rng: _Generator, shape: tuple[int, int]) -> Floats:
    return rng.uniform(0, 1, shape)


def _normal_noise(rng: _Generator, truth: Floats) -> Floats:
    return rng.normal(truth, 0.3)


def _wave(x: Floats) -> Floats:
    return 2 + np.sin(7 * x[:, 0])


class _Case(NamedTuple):
    rows: int
    truth: Callable[[Floats], Floats] = _wave
    design: Callable[[_Generator, tuple[int, int]], Floats] = _uniform
    response: Callable[[_Generator, Floats], Floats] = _normal_noise
    term: str = "s(x1, k = 20)"
    predictors: int = 1


_CURVES = {
    "line": _Case(100, lambda x: 2 * x[:, 0]),
    "wave, 25 rows": _Case(25, term="s(x1)"),
    "wave, 200 rows": _Case(200),
    "wave, 3,000 rows": _Case(3000),
    "narrow peak": _Case(400, lambda x: 2 / (1 + (25 * x[:, 0] - 15) ** 2), term="s(x1, k = 40)"),
    "ten cycles": _Case(600, lambda x: np.sin(63 * x[:, 0]), term="s(x1, k = 60)"),
    "skewed x": _Case(
        200, lambda x: 3 * x[:, 0] / (1 + x[:, 0]), lambda rng, shape: rng.lognormal(0, 1.2, shape)
    ),
    "ten doses": _Case(
        80, design=lambda _, shape: np.arange(shape[0])[:, None] % 10 / 9, term="s(x1)"
    ),
    "heavy tails, t(3)": _Case(200, response=lambda rng, y: y + 0.3 * rng.standard_t(3, len(y))),
    "skewed y, gamma": _Case(200, response=lambda rng, y: rng.gamma(2, y / 2)),
    "skewed y, log-normal": _Case(
        300, response=lambda rng, y: y * rng.lognormal(-0.32, 0.8, len(y))
    ),
    "counts": _Case(200, response=lambda rng, y: 1.0 * rng.poisson(y)),
}
_SURFACES = {
    "2: a hill": _Case(
        400, lambda x: 2 * np.exp(-9 * ((x - 0.4) ** 2).sum(1)), term="te(x1, x2)", predictors=2
    ),
    "2: a ridge": _Case(400, lambda x: np.sin(4 * x.sum(1)), term="te(x1, x2)", predictors=2),
    "3: an interaction": _Case(
        600,
        lambda x: np.sin(3 * x[:, 0] * x[:, 1]) + 4 * (x[:, 2] - 0.5) ** 2,
        term="te(x1, x2, x3)",
        predictors=3,
    ),
}
_ANY_PREDICTORS: dict[str, Any] = {
    "LOESS": partial(planish.Loess, "auto"),
    "RBF": planish.RBFNetwork,
    "Exact RBF": planish.ExactRBFNetwork,
}
_ONE_PREDICTOR: dict[str, Any] = {
    "Smoothing spline": planish.SmoothingSpline,
    "Penalised spline": planish.PenalizedSpline,
    **_ANY_PREDICTORS,
}


def _row(name: str, case: _Case, methods: dict[str, Any]) -> list[str]:
    rng = np.random.default_rng(15)
    designs = [case.design(rng, (case.rows, case.predictors)) for _ in range(_SAMPLES)]
    truths = np.array([case.truth(x) for x in designs])
    samples = [(x, case.response(rng, y)) for x, y in zip(designs, truths, strict=True)]

    def error(fitted: Any) -> float:
        return float(np.sqrt(np.mean((fitted - truths) ** 2)))

    theirs = error(fitted_by_reml(case.term, samples))
    ours = [error([make().fit(x, y).fitted_ for x, y in samples]) for make in methods.values()]
    return [name, f"`{case.term}`", f"{theirs:.3f}", *(f"{own / theirs:.2f}" for own in ours)]


def run() -> None:
    for title, cases, methods in (
        ("One predictor (splines: at most 1.1)", _CURVES, _ONE_PREDICTOR),
        ("Predictors", _SURFACES, _ANY_PREDICTORS),
    ):
        rows = (_row(name, case, methods) for name, case in cases.items())
        print_table([title, "mgcv's term", "Its RMS error", *methods], rows)
    coverage.run()
