"""How often the default 95% bands hold the truth, beside mgcv's when it is told what to expect."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import lfilter

import planish
from bench.harness import print_table
from bench.inputs import Floats
from bench.peers import mgcv

_SAMPLES = 200
_PEER_SAMPLES = 6  # Each fit of gamm takes seconds.
_Generator = np.random.Generator
_Noise = Callable[[_Generator, Floats], Floats]


def _filtered(moving: list[float], recursive: list[float]) -> _Noise:
    """Give stationary ARMA noise of size one."""
    size = np.linalg.norm(lfilter(moving, recursive, np.eye(1, 500)[0]))
    return lambda rng, x: lfilter(moving, recursive, rng.normal(size=len(x) + 500))[500:] / size


def _decaying_with_distance(rng: _Generator, x: Floats) -> Floats:
    noise = rng.normal(size=len(x))
    for i, kept in enumerate(np.exp(-np.diff(x[:, 0]) * len(x) / 3), 1):
        noise[i] = kept * noise[i - 1] + np.sqrt(1 - kept**2) * noise[i]
    return noise


def _growing(noise: _Noise) -> _Noise:
    return lambda rng, x: noise(rng, x) * (0.3 + 1.5 * x[:, 0])


def _by_subject(rng: _Generator, x: Floats) -> Floats:
    return (np.resize(rng.normal(size=10), len(x)) + _WHITE(rng, x)) / np.sqrt(2)


def _even(_: _Generator, shape: tuple[int, int]) -> Floats:
    return np.linspace(0, 1, shape[0])[:, None]


def _uniform(rng: _Generator, shape: tuple[int, int]) -> Floats:
    x = rng.uniform(0, 1, shape)
    return x[x[:, 0].argsort()]


def _visits(_: _Generator, shape: tuple[int, int]) -> Floats:
    return np.linspace(0, 1, shape[0] // 10).repeat(10)[:, None]


_WHITE, _AR1 = _filtered([1], [1]), _filtered([1], [1, -0.7])


class Case(NamedTuple):
    noise: _Noise
    design: Callable[[_Generator, tuple[int, int]], Floats] = _even
    rows: int = 1000
    predictors: int = 1


CASES = {
    "independent": Case(_WHITE),
    "growing": Case(_growing(_WHITE)),
    "AR(1)": Case(_AR1),
    "AR(2)": Case(_filtered([1], [1, -1.1, 0.35])),
    "moving average of 5": Case(_filtered([1] * 5, [1])),
    "AR(1) plus white": Case(
        lambda rng, x: (_filtered([1], [1, -0.85])(rng, x) + _WHITE(rng, x)) / np.sqrt(2)
    ),
    "heavy tails, t(3)": Case(lambda rng, x: rng.standard_t(3, len(x)) / np.sqrt(3)),
    "correlated and growing": Case(_growing(_AR1)),
    "uneven dates": Case(_decaying_with_distance, _uniform),
    "30 rows": Case(_WHITE, _uniform, 30),
    "2 predictors, growing": Case(_growing(_WHITE), _uniform, 400, 2),
    "3 predictors, growing": Case(_growing(_WHITE), _uniform, 400, 3),
}
OUT_OF_REACH = {
    "a random walk": Case(lambda rng, x: _WHITE(rng, x).cumsum() / 15),
    "10 subjects, 20 visits each": Case(_by_subject, _visits, 200),
}
METHODS: dict[str, Any] = {
    "Smoothing spline": planish.SmoothingSpline,
    "Penalised spline": planish.PenalizedSpline,
    "LOESS": partial(planish.Loess, "auto"),
    "LOESS, span 0.75": planish.Loess,
    "Kernel": planish.KernelRegression,
    "k-NN": planish.KNNRegression,
    "RBF": planish.RBFNetwork,
}


def _truth(x: Floats) -> Floats:
    return np.sin(7 * x[:, 0]) + np.sin(3 * x[:, 1:]).sum(axis=1)


def _samples(case: Case, count: int) -> mgcv.Samples:
    rng = np.random.default_rng(16)
    designs = [case.design(rng, (case.rows, case.predictors)) for _ in range(count)]
    return [(x, _truth(x) + 0.3 * case.noise(rng, x)) for x in designs]


def _inside(ends: Any, values: Floats) -> Any:
    return (ends[0] <= values) & (values <= ends[1])


def _fits(case: Case, make: Any) -> Iterator[tuple[Any, Floats]]:
    count = _SAMPLES if case.predictors == 1 else _SAMPLES // 5
    return ((make().fit(x, y), x) for x, y in _samples(case, count))


def pointwise(case: Case, make: Any) -> str:
    held = [_inside(model.predict_interval(x), _truth(x)) for model, x in _fits(case, make)]
    return f"{100 * np.mean(held):.0f}"


def simultaneous(case: Case, make: Any) -> str:
    held = [
        _inside(model.predict_interval(x, kind="simultaneous"), _truth(x)).all()
        for model, x in _fits(case, make)
    ]
    return f"{100 * np.mean(held):.0f}"


def new_rows(case: Case, make: Any) -> str:
    rng = np.random.default_rng(0)
    held = [
        _inside(model.predict_interval(x, kind="prediction"), _truth(x) + 0.3 * case.noise(rng, x))
        for model, x in _fits(case, make)
    ]
    fifths = 100 * np.mean(held, axis=0).reshape(5, -1).mean(axis=1)
    return f"{fifths.min():.0f} to {fifths.max():.0f}"


def slopes(case: Case, make: Any) -> str:
    if make is planish.KNNRegression:
        return ""
    held = []
    for model, x in _fits(
        case, partial(make, degree=1) if make is planish.KernelRegression else make
    ):
        slope, error = (
            part.reshape(x.shape)[:, 0] for part in model.derivative(x, return_std=True)
        )
        held.append(abs(slope - 7 * np.cos(7 * x[:, 0])) <= 1.96 * error)
    return f"{100 * np.mean(held):.0f}"


def _peers(case: Case) -> list[str]:
    term = ("s(x1)", "te(x1, x2)", "te(x1, x2, x3, k = 4)")[case.predictors - 1]
    models = [
        f"gamm(y ~ {term}, data = data, correlation = corAR1())$gam",
        f"gam(list(y ~ {term}, ~ s(x1)), data = data, family = gaulss())",
    ]
    samples = _samples(case, _PEER_SAMPLES)
    cells = []
    for model in models:
        pairs = zip(mgcv.bands(model, samples), samples, strict=True)
        held = [_inside(ends, _truth(x)) for ends, (x, _) in pairs if np.isfinite(ends).all()]
        cells.append(f"{100 * np.mean(held):.0f}")
    return cells


def row(measure: Callable[[Case, Any], str], case: Case) -> list[str]:
    return [
        "" if case.predictors > 1 and "spline" in name else measure(case, make)
        for name, make in METHODS.items()
    ]


def run() -> None:
    print_table(
        ["The curve, pointwise", *METHODS, "`gamm`, AR(1)", "`gaulss`"],
        (
            [name, *row(pointwise, case), *_peers(case)]
            for name, case in (CASES | OUT_OF_REACH).items()
        ),
    )
    for title, measure in (
        ("The whole curve", simultaneous),
        ("New rows, by fifths of x", new_rows),
        ("The slope", slopes),
    ):
        print_table(
            [title, *METHODS], ([name, *row(measure, case)] for name, case in CASES.items())
        )
