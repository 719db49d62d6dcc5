"""STL beside R, and even rows beside SciPy's Savitzky-Golay filter."""

from collections.abc import Iterator

import numpy as np
from scipy.signal import savgol_filter

import planish
from bench.harness import Job, Peer, print_jobs
from bench.inputs import Floats
from bench.peers import r


def _series(n: int, *periods: int) -> Floats:
    t = np.arange(n)
    waves = sum(np.sin(2 * np.pi * t / period) for period in periods)
    return 3 * t / n + waves + np.random.default_rng(20).normal(0, 0.3, n)


def _one_period(n: int, period: int, target: float) -> Job:
    y = _series(n, period)
    call = f"stl(ts(y, frequency = {period}), s.window = 7, s.degree = 1, inner = 5)"
    peer = r.peer("R, interpolated", y, y, call, 'values$time.series[, "trend"]')
    return Job(
        f"STL, {n:,} rows, period {period}", lambda: planish.stl(y, period).trend, [peer], target
    )


def _several_periods() -> Job:
    y, periods = _series(26_280, 24, 168, 8766), [24, 168, 8766]
    call = "mstl(msts(y, c(24, 168, 8766)))"
    setup = "suppressMessages(library(forecast))"
    peer = r.peer("R mstl, interpolated", y, y, call, 'values[, "Trend"]', setup)
    return Job("MSTL, 26,280 rows, 3 periods", lambda: planish.stl(y, periods).trend, [peer], 2)


def _savitzky_golay(window: int, target: float) -> Job:
    x, y = np.arange(1e6), _series(1_000_000, 5000)
    return Job(
        f"Local quadratic, 1,000,000 even rows, window {window}",
        lambda: planish.lowess(x, y, neighbors=window, degree=2, robust_iterations=0),
        [Peer.of("savgol_filter", lambda: savgol_filter(y, window, 2))],
        target,
        lambda *_: "another kernel",
    )


def _jobs() -> Iterator[Job]:
    yield _one_period(600, 12, 2)
    yield _one_period(10_000, 365, 3)
    yield _one_period(100_000, 24, 4)
    yield _several_periods()
    yield _savitzky_golay(11, 1)
    yield _savitzky_golay(101, 3)


def run() -> None:
    print_jobs(_jobs())
