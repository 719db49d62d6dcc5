"""The same default fits through C++, the estimator, the function and the command line."""

import contextlib
import io
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import planish
from bench.harness import best_of, duration, fit_predict, print_table
from bench.inputs import standard
from planish._methods import METHODS
from planish.cli import main

_PROGRAM = Path(__file__).parents[2] / "build/bench/time_core"
_METHODS = (
    "loess",
    "kernel-gaussian",
    "knn-uniform",
    "smoothing-spline",
    "penalized-spline",
    "rbf-gradient",
    "rbf-exact",
)


def _command(*arguments: str) -> None:
    with contextlib.redirect_stderr(io.StringIO()):
        main(arguments)


def _rows(folder: Path) -> Iterator[list[str]]:
    for n in (100, 10_000, 1_000_000):
        x, y = standard(n)
        pd.DataFrame({"x": x, "y": y}).to_csv(folder / "in.csv", index=False)
        for name in _METHODS[: None if n == 100 else -1]:
            core = subprocess.run(
                [_PROGRAM, name, str(n)],
                input=np.r_[x, y].tobytes(),
                capture_output=True,
                check=True,
            )
            calls = (
                fit_predict(METHODS[name].make(), x, y),
                partial(planish.lowess, x, y, 0.75, degree=2, robust_iterations=0)
                if name == "loess"
                else None,
                partial(
                    _command,
                    "smooth",
                    str(folder / "in.csv"),
                    "--method",
                    name,
                    "-o",
                    str(folder / "out.csv"),
                ),
            )
            times = (duration(best_of(call, 0.2).seconds) if call else "" for call in calls)
            yield [name, f"{n:,}", duration(float(core.stdout)), *times]


def run() -> None:
    header = ["Method", "n", "C++", "Estimator", "`lowess`", "Command, without start-up"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, _rows(Path(folder)))
