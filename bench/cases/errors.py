"""Standard errors."""

from functools import partial
from typing import Any

import numpy as np
from scipy.signal import lfilter
from sklearn.base import clone

from bench.coverage import METHODS
from bench.features import FIXED
from bench.harness import Job, best_of, duration, fit_predict, marked, print_jobs, print_table
from bench.inputs import Floats, standard
from bench.peers import r


def _errors(model: Any, x: Floats, y: Floats) -> Floats:
    return clone(model).set_params(errors="independent").fit(x, y).predict(x, return_std=True)[1]


def _row(name: str, x: Floats, y: Floats) -> list[str]:
    alone = best_of(fit_predict(FIXED[name].model, x, y)).seconds
    both = best_of(partial(_errors, FIXED[name].model, x, y)).seconds
    return [
        name,
        duration(alone),
        duration(both),
        marked(f"{both / alone:.1f}x", both <= 4 * alone),
    ]


def _correlated(n: int) -> tuple[Floats, Floats]:
    x = standard(n)[0]
    noise = np.empty(n)
    noise[x.argsort()] = lfilter([0.18], [1, -0.8], np.random.default_rng(0).normal(size=n))
    return x, np.sin(x) + noise


def _band(model: Any, x: Floats, y: Floats) -> Any:
    return model.fit(x, y).predict_interval(x)


def _automatic_row(make: Any, n: int) -> str:
    plain, correlated = (
        best_of(fit_predict(make(), *data(n)), 0.3, 1).seconds for data in (standard, _correlated)
    )
    with_band = best_of(partial(_band, make(), *standard(n)), 0.3, 1).seconds
    return f"{duration(plain)}, {correlated / plain:.1f}x, {with_band / plain:.1f}x"


def _run_automatic() -> None:
    methods = {name: make for name, make in METHODS.items() if name != "LOESS, span 0.75"}
    x, y = _correlated(400)
    x, y = np.sort(x), y[x.argsort()]
    gamm = r.peer("`gamm`", x, y, "fitted(mgcv::gamm(y ~ s(x), correlation = nlme::corAR1())$gam)")
    print_jobs(
        Job(f"{name}, correlated noise, n = 400", fit_predict(make(), x, y), [gamm], 30)
        for name, make in methods.items()
    )
    sizes = (1000, 100_000, 10_000_000)
    print_table(
        ["Automatic fit, on correlated noise, with a band", *(f"n = {n:,}" for n in sizes)],
        ([name, *(_automatic_row(make, n) for n in sizes)] for name, make in methods.items()),
    )


def run() -> None:
    _run_automatic()
    x, y = standard(5000)
    peer = r.peer("R, interpolated", x, y, "predict(loess(y ~ x, span = 0.3), se = TRUE)$se.fit")
    print_jobs(
        [
            Job(
                "LOESS with errors, n = 5,000",
                partial(_errors, FIXED["Loess"].model, x, y),
                [peer],
                500,
            )
        ]
    )
    x, y = standard(1_000_000)
    header = ["n = 1,000,000", "Fit", "With errors", "Ratio (target: at most 4x)"]
    print_table(header, (_row(name, x, y) for name in FIXED))
