"""The command line, from start to exit, against a script that only reads and writes with pandas."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from bench.harness import best_of, duration, marked, print_table
from bench.inputs import standard

_PANDAS = "import pandas; pandas.read_csv('in.csv').to_csv('out.csv', index=False)"


def seconds_of(folder: str, *arguments: str) -> float:
    command = [sys.executable, *arguments]
    return best_of(
        partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
    ).seconds


def _rows(folder: str) -> Iterator[list[str]]:
    for kind, n in (("numbers", 10**6), ("dates and prices", 10**6), ("numbers", 10**7)):
        x, y = standard(n)
        if kind != "numbers":
            x, y = pd.date_range("2020", periods=n, freq="min"), (100 + y).round(2)
        pd.DataFrame({"x": x, "y": y}).to_csv(Path(folder, "in.csv"), index=False)
        ours = seconds_of(folder, "-m", "planish", "smooth", "in.csv", "-o", "out.csv")
        theirs = seconds_of(folder, "-c", _PANDAS)
        yield [
            f"`smooth`, {n:,} rows of {kind}",
            duration(ours),
            duration(theirs),
            f"{theirs / ours:.2f}x",
            "" if kind == "numbers" else marked("2x", theirs >= 2 * ours),
        ]
    for option in ("--help", "--version"):
        yield [f"`{option}`", duration(seconds_of(folder, "-m", "planish", option)), "", "", ""]


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Job", "planish", "pandas", "Ratio", "Target"], _rows(folder))
