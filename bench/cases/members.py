"""The other public features, from 100 rows to ten million, on log-normal x."""

import io
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import planish
from bench.harness import Call, best_of, duration, print_table
from bench.inputs import Floats, designed
from planish import metrics, model_selection

SIZES = (100, 10**4, 10**6, 10**7)


def _after_fit(model: Any, use: Callable[[Any, Floats], object]) -> Callable[..., Call]:
    """Time the fit too, since a model keeps what it has computed."""
    return lambda x, y: lambda: use(model.fit(x, y), x)


def _draw(model: Any, _: Floats) -> None:
    model.plot(ax=(figure := Figure()).subplots())
    figure.savefig(io.BytesIO())


def _reading(x: Floats, y: Floats) -> Call:
    days = np.datetime64("2000", "s") + np.arange(len(x))
    text = pd.DataFrame({"Date": days, "Close": y.round(4)}).to_csv(index=False).encode()
    return lambda: planish.read_table(io.BytesIO(text))


_LOESS, _SPLINE = planish.Loess(0.3), planish.SmoothingSpline(1.0)
_GRID = {"span": [0.1, 0.3, 0.9]}
CALLS: dict[str, Callable[[Floats, Floats], Call]] = {
    "`Loess`, `predict` elsewhere": _after_fit(_LOESS, lambda m, x: m.predict(x + 0.1)),
    "`Loess`, `predict_interval`": _after_fit(_LOESS, lambda m, x: m.predict_interval(x)),
    "`Loess`, `derivative`": _after_fit(_LOESS, lambda m, x: m.derivative(x)),
    "`Loess`, `summary`": _after_fit(_LOESS, lambda m, _: m.summary()),
    "`Loess`, `plot`": _after_fit(_LOESS, _draw),
    "`Loess`, pickled and loaded": _after_fit(_LOESS, lambda m, _: pickle.loads(pickle.dumps(m))),
    "`SmoothingSpline`, `to_scipy`": _after_fit(_SPLINE, lambda m, _: m.to_scipy()),
    "`SmoothingSpline`, given `df`": _after_fit(
        planish.SmoothingSpline(df=20), lambda m, _: m.lam_
    ),
    "`cross_validate`, leave-one-out": lambda *data: partial(
        model_selection.cross_validate, _LOESS, *data
    ),
    "`cross_validate`, 5 folds": lambda *data: partial(
        model_selection.cross_validate, _LOESS, *data, 5
    ),
    "`select`, 3 spans": lambda *data: partial(model_selection.select, _LOESS, *data, _GRID),
    "`AdditiveModel`, `predict_interval`": _after_fit(
        planish.AdditiveModel(), lambda m, x: m.predict_interval(x)
    ),
    "`smooth`, groups of 100": lambda x, y: partial(
        planish.smooth, x, y, _LOESS, by=np.arange(len(x)) // 100
    ),
    "`smooth`, causal spline": lambda x, y: partial(planish.smooth, x, y, _SPLINE, causal=True),
    "`smooth`, causal LOESS": lambda x, y: partial(
        planish.smooth, x, y, planish.Loess(neighbors=50), causal=True
    ),
    "`stl`, with gaps": lambda x, y: partial(planish.stl, np.where(x > 20, np.nan, y), 12),
    "`Forecaster`, 10 steps": lambda x, _: lambda: planish.Forecaster(_LOESS).fit(x).forecast(10),
    "`diebold_mariano`": lambda x, y: partial(metrics.diebold_mariano, y, x, -x, 5),
    "`read_table`, times and prices": _reading,
}


def run() -> None:
    data = [designed("log-normal", n) for n in SIZES]
    rows = (
        [name, *(duration(best_of(make(*one), 0.5).seconds) for one in data)]
        for name, make in CALLS.items()
    )
    print_table(["n", *(f"{n:,}" for n in SIZES)], rows)
