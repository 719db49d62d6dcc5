"""Many series, groups, causal fits and streams."""

from collections.abc import Iterator

import fastlowess
import numpy as np
import pandas as pd

from bench.harness import Job, Peer, peak_bytes, print_jobs, print_table
from bench.inputs import Floats
from bench.peers import rust
from planish import Loess, SmoothingSpline, Stream, smooth

_RNG = np.random.default_rng(19)


def _not_comparable(*_: object) -> str:
    return ""


def _many_series() -> Iterator[Job]:
    x = np.arange(500.0)
    y = np.sin(x / 40) + _RNG.normal(0, 0.3, (10_000, 500))
    whittaker = "values = whitsmooth_rust.whittaker_solve_f64(x, y, lam=100.0)"
    yield Job(
        "Spline at a given lam, 10,000 series of 500",
        lambda: smooth(x, y, SmoothingSpline(100.0), dim=1),
        [rust.peer("whitsmooth-rust", whittaker, x=x, y=y)],
        4,
        _not_comparable,
    )
    loop = Peer.of(
        "a loop of estimators", lambda: [SmoothingSpline().fit(x, one).predict(x) for one in y]
    )
    yield Job("The same, automatic", lambda: smooth(x, y, dim=1), [loop], None)


def _groups() -> Job:
    x = _RNG.uniform(0, 10, 1_000_000)
    table = pd.DataFrame({"x": x, "y": np.sin(x) + _RNG.normal(0, 0.3, len(x))})
    table["group"] = _RNG.permutation(len(x)) % 10_000
    theirs = fastlowess.Lowess(fraction=0.5, iterations=3, parallel=False)

    def by_pandas() -> object:
        return table.groupby("group").apply(
            lambda rows: theirs.fit(rows["x"].to_numpy(), rows["y"].to_numpy()).y
        )

    method = Loess(0.5, degree=1, robust_iterations=3)
    return Job(
        "Robust LOESS, 1,000,000 rows in 10,000 groups",
        lambda: smooth(table["x"], table["y"], method, by=table["group"]),
        [Peer.of("groupby over fastlowess", by_pandas)],
        8,
        _not_comparable,
    )


def _causal(name: str, x: Floats, y: Floats, window: int) -> Job:
    rolling = Peer.of("pandas' rolling mean", lambda: pd.Series(y).rolling(window).mean())
    method = Loess(neighbors=window, degree=1)
    title = f"Causal line over {window:,} of 1,000,000 {name} rows"
    return Job(title, lambda: smooth(x, y, method, causal=True), [rolling], 0.2, _not_comparable)


def _streams(x: Floats, y: Floats) -> Iterator[Job]:
    rows, method = list(zip(x.tolist(), y.tolist(), strict=True)), Loess(neighbors=250, degree=1)

    def online() -> object:
        add = fastlowess.OnlineLowess(fraction=1.0, window_capacity=250, iterations=0).add_point
        return [add(*row) for row in rows]

    def singly() -> object:
        update = Stream(method).update
        return [update(*row) for row in rows]

    def in_batches() -> object:
        update = Stream(method).update
        return [update(*batch) for batch in zip(np.split(x, 10), np.split(y, 10), strict=True)]

    peers = [Peer.of("fastlowess OnlineLowess", online)]
    yield Job("Stream, 100,000 rows singly", singly, peers, 1, _not_comparable)
    yield Job("Stream, the same in 10 batches", in_batches, peers, 20, _not_comparable)


def _extra_memory(series: int) -> str:
    setup = (
        f"import numpy as np, planish; y = np.random.rand(500, {series}); planish.smooth(y[:, :9])"
    )
    return f"{(peak_bytes(setup, 'planish.smooth(y)') - 4000 * series) / 1e6:.1f} MB"


def run() -> None:
    even, y = np.arange(1e6), _RNG.normal(size=1_000_000).cumsum()
    causal = [_causal("even", even, y, window) for window in (20, 250, 100_000)]
    causal.append(_causal("uneven", _RNG.exponential(size=len(y)).cumsum(), y, 250))
    print_jobs([*_many_series(), _groups(), *causal, *_streams(even[:100_000], y[:100_000])])
    rows = [[f"{series:,}", _extra_memory(series)] for series in (1000, 20_000)]
    print_table(["Series of 500", "Memory beyond input and output"], rows)
