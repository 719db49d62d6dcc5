"""The longest that Ctrl-C would wait during a large call."""

import signal
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import planish
from bench.features import FEATURES, Feature
from bench.harness import Call, duration, print_table
from bench.inputs import standard
from bench.operations import OPERATIONS

LARGE = {
    "Exact network, 10,000 rows": Feature(planish.ExactRBFNetwork(0.1, ridge=0.1), 3, 10**4),
    "RBF network, 2,000 units": Feature(planish.RBFNetwork(2000, spread=0.5, ridge=0), 3, 10**4),
    "Spline kernel": Feature(planish.KernelRegression(0.2, kernel="spline")),
    "k-NN, p = 3": Feature(planish.KNNRegression(20), 3),
    "k-NN, k = 10,000, linear weights": Feature(
        planish.KNNRegression(10**4, weights="linear"), 1, 10**5
    ),
}
_USUAL = (
    "Loess, auto",
    "Smoothing spline, auto",
    "RBF network, auto",
    "Exact network, auto",
    "Loess interpolated, p = 2",
    "k-NN, auto, p = 3",
)


def _calls() -> Iterator[tuple[str, int, Call]]:
    for name, (model, predictors, n) in ({name: FEATURES[name] for name in _USUAL} | LARGE).items():
        x, y = standard(n, predictors)
        yield name, n, lambda model=model, x=x, y=y: model.fit(x, y).predict(x[::-1])
    for name, operation in OPERATIONS.items():
        if fit := operation.function or operation.estimator:
            x, y = standard(operation.most_rows)
            yield name, len(x), partial(fit, x, operation.response(y))


def _rows() -> Iterator[list[str]]:
    for name, n, call in _calls():
        # A handler runs exactly when that of Ctrl-C could.
        moments = [time.perf_counter()]
        signal.signal(
            signal.SIGALRM, lambda *_, moments=moments: moments.append(time.perf_counter())
        )
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
        moments.append(time.perf_counter())
        longest = max(later - earlier for earlier, later in pairwise(moments))
        yield [name, f"{n:,}", duration(moments[-1] - moments[0]), duration(longest)]


def run() -> None:
    print_table(["Job", "n", "Whole call", "Longest wait (target: 500 ms)"], _rows())
