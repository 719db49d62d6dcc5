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
from bench.inputs import Floats, designed
from planish._methods import METHODS
from planish.cli import main

_PROGRAM = Path(__file__).parents[2] / "build/bench/time_core"
_INPUTS = ((100, "Cauchy"), (10**4, "clustered"), (10**6, "log-normal"), (10**7, "even"))
_MOST_ROWS = {"knn-linear": 10**6, "knn-quadratic": 10**6, "rbf-exact": 10**4}


def _in_cpp(name: str, x: Floats, y: Floats) -> float:
    return float(
        subprocess.check_output([_PROGRAM, name, str(len(x))], input=np.r_[x, y].tobytes())
    )


def _command(name: str, table: Path) -> None:
    with contextlib.redirect_stderr(io.StringIO()) as notes:
        if main(["smooth", str(table), "--method", name, "-o", str(table.with_stem("out"))]):
            raise RuntimeError(notes.getvalue())


def _rows(table: Path) -> Iterator[list[str]]:
    for n, design in _INPUTS:
        x, y = designed(design, n)
        pd.DataFrame({"x": x, "y": y}).to_csv(table, index=False)
        function = partial(planish.lowess, x, y, 0.75, degree=2, robust_iterations=0)
        for name, method in METHODS.items():
            if n > _MOST_ROWS.get(name, n):
                continue
            calls = (
                fit_predict(method.make(), x, y),
                function if name == "loess" else None,
                partial(_command, name, table),
            )
            times = [duration(best_of(call, 0.4).seconds) if call else "" for call in calls]
            yield [f"{n:,}, {design}", name, duration(_in_cpp(name, x, y)), *times]


def run() -> None:
    header = ["Rows", "Method", "C++", "Estimator", "`lowess`", "Command, without start-up"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, _rows(Path(folder) / "in.csv"))
