"""Backtests and cubes on a real Dask cluster on this machine."""

import os
import signal
import threading
import time

import dask.array
import joblib
import pandas as pd
import pytest
import xarray as xr
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import planish
from planish.cli import main

# An ended worker leaves sockets for the garbage collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)

WTI = planish.datasets.load("wti")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


def tasks_done(dask_worker):
    return dask_worker.state.executed_count


def test_the_command_on_a_scheduler(cluster, tmp_path, capsys):
    command = ["compare", "--example", "wti", "--window", "60", "--test", "5", "-o"]
    assert main([*command, str(tmp_path / "local.csv")]) == 0
    assert (
        main([*command, str(tmp_path / "dask.csv"), "--scheduler", cluster.scheduler_address]) == 0
    )
    assert (tmp_path / "dask.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    with Client(cluster) as client:
        assert sum(client.run(tasks_done).values()) > 0


def test_a_worker_ends_midway(cluster):
    series = pd.DataFrame({lag: WTI.shift(300 * lag) for lag in range(10)})
    options = {"methods": ["loess", "kernel-epanechnikov", "rbf-gradient"], "test": 40}
    ended_at = []
    with Client(cluster) as client:
        victim, pid = next(iter(client.run(os.getpid).items()))
        before = client.run(tasks_done)[victim]

        def end_worker():
            deadline = time.monotonic() + 60
            while client.run(tasks_done)[victim] < before + 2 and time.monotonic() < deadline:
                time.sleep(0.005)
            os.kill(pid, signal.SIGTERM)
            ended_at.append(time.monotonic())

        thread = threading.Thread(target=end_worker)
        thread.start()
        with joblib.parallel_config(backend="dask"):
            remote = planish.compare(series, **options)
        finished_at = time.monotonic()
        thread.join()
    assert ended_at[0] < finished_at
    assert_frame_equal(
        remote.forecasts, planish.compare(series, **options).forecasts, check_exact=True
    )


def test_a_cube_larger_than_the_workers_memory():
    limit, method = 450e6, planish.SmoothingSpline(100.0)
    values = dask.array.random.default_rng(0).normal(size=(500, 400, 600), chunks=(500, 20, 100))
    cube = xr.DataArray(values, dims=["time", "lat", "lon"])
    assert cube.nbytes > 2 * limit
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=limit, **options) as small,
        Client(small) as client,
    ):
        workers = client.run(os.getpid)
        trend = planish.smooth(cube, method=method)
        assert sum(client.run(tasks_done).values()) == 0
        mean = trend.mean(["lat", "lon"]).compute()
        # The fit is linear in y.
        xr.testing.assert_allclose(
            mean, planish.smooth(cube.mean(["lat", "lon"]).compute(), method)
        )
        assert client.run(os.getpid) == workers
