"""The forecast study: six stretches of WTI, or the price files in the folder PLANISH_PRICES."""

import os
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from statsmodels.nonparametric.kernel_regression import KernelReg

import planish
from bench.harness import Job, Peer, best_of, duration, peak_bytes, print_jobs, print_table
from planish._core import core
from planish._methods import METHODS

_MANY = """
import numpy as np, planish
from planish._methods import METHODS
series = 50 * np.exp(np.random.default_rng(0).normal(0, 0.02, (252, {})).cumsum(axis=0))
methods = [name for name in METHODS if not name.startswith("rbf")]
planish.compare(series[:, :1], methods, test=2)
"""
_COMPARE_MANY = "planish.compare(series, methods, test=2)"


def _series() -> dict[Any, Any]:
    if "PLANISH_PRICES" not in os.environ:
        wti = planish.datasets.load("wti").dropna().to_numpy()
        return {start: wti[start : start + 310] for start in range(0, 7200, 1200)}
    tables = {
        path.stem: planish.read_table(path)
        for path in Path(os.environ["PLANISH_PRICES"]).glob("*.csv")
    }
    traded = "Volume > 0 and Date <= '2009-12-31'"
    return {
        name: table.query(traded)["Close"].to_numpy()[-310:]
        for name, table in sorted(tables.items())
    }


def _statsmodels(prices: Any) -> None:
    with warnings.catch_warnings(action="ignore"):
        for origin in range(60):
            returns = np.diff(np.log(prices[origin : origin + 250]))
            KernelReg(returns[1:], returns[:-1], "c", bw="cv_ls").fit(returns[-1:])


def _core_share(series: dict[Any, Any]) -> float:
    inside = [0.0]

    def timed(make: Any, *arguments: Any) -> Any:
        start = time.perf_counter()
        model = make(*arguments)
        inside[0] += time.perf_counter() - start
        return model

    names = {method.estimator for method in METHODS.values()}
    with mock.patch.multiple(core, **{name: partial(timed, getattr(core, name)) for name in names}):
        start = time.perf_counter()
        planish.compare(series, n_jobs=1)
    return inside[0] / (time.perf_counter() - start)


def _many(count: int) -> list[str]:
    names: dict[str, Any] = {}
    exec(_MANY.format(count), names)
    seconds = best_of(lambda: eval(_COMPARE_MANY, names), 0.1).seconds
    megabytes = peak_bytes(_MANY.format(count), _COMPARE_MANY) / 1e6
    return [f"{count:,} series, 2 origins, no networks", f"{duration(seconds)}, {megabytes:.0f} MB"]


def run() -> None:
    series = _series()
    peer = Peer.of(
        "statsmodels, one series and one method", partial(_statsmodels, next(iter(series.values())))
    )
    print_jobs(
        [
            Job(
                "6 series, 60 origins, 12 methods",
                partial(planish.compare, series),
                [peer],
                2,
                lambda *_: "",
            )
        ]
    )
    one, two = (best_of(partial(planish.compare, series, n_jobs=n)).seconds for n in (1, 2))
    rows = [
        ["Two workers against one (target: 1.7x)", f"{one / two:.2f}x"],
        ["Time outside the core's fits (target: under 30%)", f"{1 - _core_share(series):.0%}"],
        _many(100),
        _many(1000),
    ]
    print_table(["Measure", "Result"], rows)
