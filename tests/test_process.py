"""Ctrl-C, fork, Python threads and a memory cap."""

import _thread
import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import planish
from designs import sample, sample_several
from models import ONE_PREDICTOR, each

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="uses Linux's signals, fork or limits"
)

# Each would run for far longer than the test's time limit if it could not be stopped.
ENDLESS = {
    "robustness": lambda: planish.Loess(robust_iterations=1000, span=np.linspace(0.1, 1, 9999)).fit(
        *sample("uniform", 10**5)
    ),
    "many candidates": lambda: planish.SmoothingSpline(np.geomspace(1, 9, 10**5)).fit(
        *sample("uniform", 10**6)
    ),
    "wide windows": lambda: (
        planish.Loess().fit(*(data := sample_several("uniform", 10**6))).predict(data[0])
    ),
    "large k": lambda: planish.KNNRegression([5, 500_000], weights="linear").fit(
        *sample("uniform", 10**6)
    ),
    "many series": lambda: planish.smooth(
        np.random.default_rng(0).random((900, 9000)), "rbf-exact"
    ),
    "a robust causal fit": lambda: planish.smooth(
        *sample("uniform", 10**6), planish.Loess(neighbors=10**5, robust_iterations=3), causal=True
    ),
    "seasons": lambda: planish.stl(
        np.random.default_rng(0).random(10**6), range(5, 25), robust=True
    ),
    "many series in groups": lambda: planish.smooth(
        np.arange(6400),
        np.random.default_rng(0).random((6400, 3000)),
        "loess",
        by=np.arange(6400) % 64,
    ),
    "a large basis": lambda: planish.PenalizedSpline(n_basis=2900, shape="increasing").fit(
        *sample("uniform", 10**4)
    ),
    "quantiles": lambda: planish.PenalizedSpline(quantile=np.linspace(0.01, 0.99, 99)).fit(
        *sample("uniform", 10**6)
    ),
    "training": lambda: planish.RBFNetwork(300, spread=1, ridge=1, train_units=True, tol=0).fit(
        *sample_several("uniform", 10**5)
    ),
    "factorising": lambda: planish.ExactRBFNetwork(np.geomspace(1, 2, 9999), ridge=1).fit(
        *sample_several("uniform", 4000)
    ),
}


@linux_only
@pytest.mark.timeout(60, method="thread")
@pytest.mark.parametrize("call", ENDLESS.values(), ids=list(ENDLESS))
def test_ctrl_c_stops_a_long_call(call):
    # The timer runs on processor time, so it fires inside the work however busy the machine is.
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    assert planish.lowess(range(10**5), range(10**5))[-1] == pytest.approx(99_999)


def test_ctrl_c_in_a_backtest_stops_its_threads():
    fits, interrupted = [], threading.Event()

    class Slow(planish.KNNRegression):
        def fit(self, X, y):
            fits.append(threading.current_thread())
            if len(fits) == 3:
                _thread.interrupt_main()
            if len(fits) >= 3:
                interrupted.wait(30)
            return super().fit(X, y)

    # A background job starts with SIGINT ignored, and would then never be interrupted.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            planish.compare(planish.datasets.load("wti"), {"slow": Slow(3)}, n_jobs=2)
    finally:
        interrupted.set()
        signal.signal(signal.SIGINT, earlier)
    for thread in set(fits):
        thread.join()
    assert len(fits) <= 4


LEFT_RUNNING = """
import sys, threading, time, numpy as np, planish
x = np.random.default_rng(0).uniform(size=int(sys.argv[1]))
started = threading.Event()
def work():
    while True:
        planish.Loess("auto").fit(x, x * x % 0.1)
        started.set()
class SlowToEnd:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
threading.Thread(target=work, daemon=True).start()
started.wait()
time.sleep(0.02)
sys.kept = SlowToEnd()
"""


@pytest.mark.parametrize("rows", [1000, 300_000])
def test_python_can_exit_during_a_fit_on_a_daemon_thread(rows):
    ended = subprocess.run([sys.executable, "-c", LEFT_RUNNING, str(rows)], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


def threaded_fit():
    x, y = sample("uniform", 50_000)
    by_groups = planish.smooth(x, y, by=np.arange(50_000) % 50, n_jobs=4)
    additive = planish.AdditiveModel(n_jobs=4).fit(x, y).fitted_
    return [
        planish.lowess(x, y, n_jobs=4),
        planish.stl(y, 365, n_jobs=4).trend,
        by_groups,
        additive,
        planish.PenalizedSpline(quantile=0.9, n_jobs=4).fit(x, y).fitted_,
        planish.smooth(x, y, planish.Loess(neighbors=50), causal=True, n_jobs=4),
        planish.KernelRegression(0.2, n_jobs=4).fit(x, y).predict_interval(x)[0],
    ]


@linux_only
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_fitting_after_fork():
    before = threaded_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply(threaded_fit), before)


@each(ONE_PREDICTOR)
def test_predicting_from_several_threads(make):
    x, y = sample("uniform", 300)
    at = np.linspace(-1, 11, 5000)

    def results(model):
        return np.r_[*model.predict(at, return_std=True), model.leverage_]

    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(results, [make().fit(x, y)] * 12))
    assert_array_equal(found, [results(make().fit(x, y))] * 12)


CAPPED = """
import resource, numpy as np, planish
x = np.random.default_rng(0).uniform(size=(4_000_000, 2))
column = x[:, 0].copy()
jobs = [
    lambda: planish.lowess(column, column),
    lambda: planish.SmoothingSpline().fit(column, column),
    lambda: planish.KNNRegression(5).fit(x, column),
    lambda: planish.ExactRBFNetwork(1, ridge=1).fit(x[:15_000], column[:15_000]),
    lambda: planish.smooth(column, column),
    lambda: planish.stl(column, 24),
    lambda: planish.smooth(column, column, planish.SmoothingSpline(1), causal=True),
    lambda: planish.AdditiveModel().fit(x, column).predict_interval(x),
]
# Loads their modules before the cap
planish.SmoothingSpline, planish.KNNRegression, planish.ExactRBFNetwork, planish.smooth, planish.stl
planish.AdditiveModel
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for room in (20, 50, 110):
    resource.setrlimit(resource.RLIMIT_AS, (size + room * 2**20, resource.RLIM_INFINITY))
    for job in jobs:
        try:
            job()
        except MemoryError:
            print("refused")
print(planish.lowess([1, 2, 3], [2, 4, 6])[2])
"""


@linux_only
def test_a_job_past_a_memory_cap_raises_memory_error():
    printed = subprocess.check_output([sys.executable, "-c", CAPPED], text=True).split()
    assert printed == ["refused"] * 24 + ["6.0"]
