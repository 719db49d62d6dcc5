"""Shapes, periods and quantiles beside scam, mgcv and qgam."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bench.harness import Job, best_of, duration, fit_predict, marked, print_jobs, print_table
from bench.inputs import Floats, standard
from bench.peers import mgcv, r
from planish import PenalizedSpline

_SAMPLES = 30
_SETUP = "suppressMessages({ library(scam); library(qgam) })"
_QGAM = """{{
  capture.output(fit <- suppressWarnings(qgam(y ~ s({x}, k = 20), data, qu = {level})))
  fitted(fit)
}}"""
_FAN = [0.05, 0.25, 0.5, 0.75, 0.95]


class _Case(NamedTuple):
    options: dict[str, Any]
    truth: Callable[[Floats], Floats]
    peer: str
    noise: Callable[[np.random.Generator, Floats], Floats] = lambda rng, x: rng.normal(
        0, 0.3, len(x)
    )


def _scam(basis: str) -> str:
    return f"fitted(scam(y ~ s(x1, bs = '{basis}', k = 15), data = data))"


_CYCLIC = (
    "fitted(gam(y ~ s(x1, bs = 'cc', k = 20), data = data, "
    "knots = list(x1 = 0:1), method = 'REML'))"
)
_CASES = {
    "increasing: a sigmoid": _Case(
        {"shape": "increasing"}, lambda x: np.tanh(10 * x - 5), _scam("mpi")
    ),
    "increasing: a logarithm": _Case(
        {"shape": "increasing"}, lambda x: np.log(x + 0.1), _scam("mpi")
    ),
    "increasing: a line": _Case({"shape": "increasing"}, lambda x: x, _scam("mpi")),
    "convex: a parabola": _Case({"shape": "convex"}, lambda x: 6 * (x - 0.4) ** 2, _scam("cx")),
    "increasing and concave": _Case(
        {"shape": ("increasing", "concave")}, lambda x: 2 * x / (0.2 + x), _scam("micv")
    ),
    "periodic: a sine": _Case({"period": 1}, lambda x: np.sin(2 * np.pi * x), _CYCLIC),
    "periodic: a peak": _Case(
        {"period": 1}, lambda x: 2 * np.exp(5 * np.cos(2 * np.pi * x) - 5), _CYCLIC
    ),
    "median": _Case({"quantile": 0.5}, lambda x: np.sin(6 * x), _QGAM.format(x="x1", level=0.5)),
    "0.9 quantile": _Case(
        {"quantile": 0.9},
        lambda x: np.sin(6 * x),
        _QGAM.format(x="x1", level=0.9),
        lambda rng, x: rng.normal(-0.3845, 0.3, len(x)),
    ),
    "0.9 quantile, skewed and growing": _Case(
        {"quantile": 0.9},
        lambda x: np.sin(6 * x),
        _QGAM.format(x="x1", level=0.9),
        lambda rng, x: (0.1 + 0.3 * x) * (rng.exponential(size=len(x)) - 2.3026),
    ),
}


def _accuracy(name: str, case: _Case) -> list[str]:
    rng = np.random.default_rng(18)
    designs = rng.uniform(0, 1, (_SAMPLES, 400))
    truths = case.truth(designs)
    samples = [(x, truth + case.noise(rng, x)) for x, truth in zip(designs, truths, strict=True)]
    fits = [PenalizedSpline(**case.options).fit(x, y) for x, y in samples]
    errors = [
        np.linalg.norm(fitted - truths)
        for fitted in ([fit.fitted_ for fit in fits], mgcv.on_each(case.peer, samples, _SETUP))
    ]
    ends = np.array([fit.predict_interval(x) for fit, x in zip(fits, designs, strict=True)])
    return [
        name,
        marked(f"{errors[0] / errors[1]:.2f}", errors[0] <= 1.1 * errors[1]),
        f"{np.mean((ends[:, 0] <= truths) & (truths <= ends[:, 1])):.0%}",
    ]


def _jobs() -> list[Job]:
    jobs = []
    for n, for_shape, for_quantile in (1000, 15, 30), (10_000, 100, 200):
        x, y = standard(n)
        setup = f"{_SETUP}; data <- data.frame(x, y)"
        scam = r.peer(
            "scam", x, y + x, "fitted(scam(y ~ s(x, bs = 'mpi', k = 20), data = data))", setup=setup
        )
        qgam = r.peer("qgam", x, y, _QGAM.format(x="x", level=0.9), setup=setup)
        jobs.append(
            Job(
                f"Increasing, n = {n:,}",
                fit_predict(PenalizedSpline(shape="increasing"), x, y + x),
                [scam],
                for_shape,
            )
        )
        jobs.append(
            Job(
                f"0.9 quantile, n = {n:,}",
                fit_predict(PenalizedSpline(quantile=0.9), x, y),
                [qgam],
                for_quantile,
            )
        )
    return jobs


def run() -> None:
    print_jobs(_jobs())
    x, y = standard(1_000_000)
    jobs = {
        "Plain": ({}, y),
        "Shape": ({"shape": "increasing"}, y + x),
        "Period": ({"period": 2 * np.pi}, y),
        "Five quantiles": ({"quantile": _FAN}, y),
    }
    times = [
        best_of(fit_predict(PenalizedSpline(**options), x, values)).seconds
        for options, values in jobs.values()
    ]
    print_table(["n", *jobs], [["1,000,000", *map(duration, times)]])
    header = ["400 rows", "Error over the peer's (at most 1.1)", "Bands cover (at least 90%)"]
    print_table(header, (_accuracy(name, case) for name, case in _CASES.items()))
