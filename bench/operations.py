"""Whole analyses, each spelled for every interface that offers it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import planish
from bench.inputs import Floats

Fit = Callable[[Floats, Floats], object]

ROWS_IN_GROUP = 100


class Operation(NamedTuple):
    function: Fit | None = None
    estimator: Fit | None = None
    command: str | None = None  # Its arguments besides the files
    in_cpp: bool = True  # Whether `time_core` knows it by this name
    response: Callable[[Floats], Floats] = np.asarray
    most_rows: int = 10**7


def _curve(model: Any, options: str, **others: Any) -> Operation:
    return Operation(
        lambda x, y: planish.smooth(x, y, model),
        lambda x, y: model.fit(x, y).predict(x),
        f"smooth --x x --y y {options}",
        **others,
    )


def _band(model: Any, options: str) -> Operation:
    return Operation(
        lambda x, y: planish.smooth(x, y, model, level=0.95),
        lambda x, y: model.fit(x, y).predict_interval(x),
        f"smooth --x x --y y --interval 0.95 {options}",
    )


def _causal(model: Any, options: str, **others: Any) -> Operation:
    def stream(x: Floats, y: Floats) -> object:
        order = x.argsort()
        return planish.Stream(model).update(x[order], y[order])

    return Operation(
        lambda x, y: planish.smooth(x, y, model, causal=True),
        stream,
        f"smooth --x x --y y --causal {options}",
        **others,
    )


def groups_of(x: Floats) -> Any:
    return np.arange(len(x)) // ROWS_IN_GROUP


def _with_gaps(y: Floats) -> Floats:
    return np.where(np.arange(len(y)) % 17 == 3, np.nan, y)


_SEASONS = Operation(lambda _, y: planish.stl(y, 12), None, "decompose --x row --y y --period 12")

OPERATIONS = {
    "additive": _curve(planish.AdditiveModel(), "--method additive"),
    "counts": _curve(
        planish.PenalizedSpline(family="poisson"),
        "--family poisson",
        response=lambda y: np.exp(y).round(),
    ),
    "increasing": _curve(planish.PenalizedSpline(shape="increasing"), "--shape increasing"),
    "periodic": _curve(planish.PenalizedSpline(period=6.25), "--period 6.25"),
    "quantile": _curve(planish.PenalizedSpline(quantile=0.9), "--quantile 0.9"),
    "loess-band": _band(planish.Loess(0.3), "--span 0.3"),
    "spline-band": _band(planish.SmoothingSpline(), "--method smoothing-spline"),
    "groups": Operation(
        lambda x, y: planish.smooth(x, y, planish.Loess(0.5), by=groups_of(x)),
        None,
        "smooth --x x --y y --by group --span 0.5",
    ),
    "groups-on-grids": Operation(
        None, None, "smooth --x x --y y --by group --span 0.5 --grid 20", in_cpp=False
    ),
    "causal-loess": _causal(planish.Loess(neighbors=50), "--neighbors 50"),
    "causal-robust": _causal(
        planish.Loess(neighbors=50, robust_iterations=2),
        "--neighbors 50 --robust-iterations 2",
        most_rows=10**6,
    ),
    "causal-spline": _causal(planish.SmoothingSpline(1.0), "--method smoothing-spline --lam 1"),
    "stl": _SEASONS,
    "stl-with-gaps": _SEASONS._replace(response=_with_gaps),
    "forecast-interval": Operation(
        estimator=lambda _, y: (
            planish.Forecaster(planish.SmoothingSpline()).fit(y).forecast_interval(10)
        ),
        in_cpp=False,
        response=lambda y: 100 + y,
        most_rows=10**6,
    ),
}
