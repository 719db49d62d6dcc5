"""The same jobs through C++, the estimator, the function and the command line."""

import contextlib
import io
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import planish
from bench.harness import best_of, duration, print_table
from bench.inputs import Floats, designed
from bench.operations import OPERATIONS, Operation, groups_of
from planish._methods import METHODS
from planish.cli import main
from planish.cli.output import write_csv

_PROGRAM = Path(__file__).parents[2] / "build/bench/time_core"
_INPUTS = ((100, "Cauchy"), (10**4, "clustered"), (10**6, "log-normal"), (10**7, "even"))
_MOST_ROWS = {"knn-linear": 10**6, "knn-quadratic": 10**6, "rbf-exact": 10**4}


def _in_cpp(name: str, x: Floats, y: Floats) -> float:
    return float(
        subprocess.check_output([_PROGRAM, name, str(len(x))], input=np.r_[x, y].tobytes())
    )


def _command(arguments: str, table: Path) -> None:
    with contextlib.redirect_stderr(io.StringIO()) as notes:
        if main([*arguments.split(), str(table), "-o", str(table.with_stem("out"))]):
            raise RuntimeError(notes.getvalue())


def _default_fit(name: str) -> Operation:
    model = METHODS[name].make(**METHODS[name].tuning)
    return Operation(
        lambda x, y: planish.smooth(x, y, model),
        lambda x, y: model.fit(x, y).predict(x),
        f"smooth --x x --y y --method {name}",
        most_rows=_MOST_ROWS.get(name, 10**7),
    )


def _times(name: str, operation: Operation, x: Floats, y: Floats, table: Path) -> list[str]:
    calls = [fit and partial(fit, x, y) for fit in (operation.estimator, operation.function)]
    calls.append(operation.command and partial(_command, operation.command, table))
    in_python = [duration(best_of(call, 0.3).seconds) if call else "" for call in calls]
    return [duration(_in_cpp(name, x, y)) if operation.in_cpp else "", *in_python]


def rows_of(operations: dict[str, Operation], inputs: Any = _INPUTS) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for n, design in inputs:
            x, noisy = designed(design, n)
            tables = {}
            for name, operation in operations.items():
                if n > operation.most_rows:
                    continue
                y = operation.response(noisy)
                if operation.response not in tables:
                    table = tables[operation.response] = Path(folder, f"{len(tables)}.csv")
                    columns = {"row": np.arange(n), "group": groups_of(x), "x": x, "y": y}
                    write_csv(pd.DataFrame(columns), str(table))
                times = _times(name, operation, x, y, tables[operation.response])
                yield [f"{n:,}, {design}", name, *times]


def run() -> None:
    header = ["Rows", "Job", "C++", "Estimator or stream", "Function", "Command, without start-up"]
    print_table(header, rows_of({name: _default_fit(name) for name in METHODS} | OPERATIONS))
