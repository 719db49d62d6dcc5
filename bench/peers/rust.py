"""Peers that are written in Rust and have no wheels for Python 3.15, timed in Python 3.14."""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from bench.harness import Peer, Timing
from bench.inputs import Floats

_ENVIRONMENT = Path(__file__).parents[2] / "build/peers"
_PACKAGES = ("mgcv-rust", "whitsmooth-rust")
_SCRIPT = """
import timeit
import mgcv_rust, numpy as np, whitsmooth_rust
globals().update(np.load("in.npz"))
def job():
    {statements}
    return values
np.savez("out.npz", values=job(), seconds=min(timeit.repeat(job, number=1, repeat=7)))
"""


@functools.cache
def _python() -> Path:
    python = _ENVIRONMENT / "bin/python"
    subprocess.run(["python3.14", "-m", "venv", _ENVIRONMENT], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *_PACKAGES], check=True)
    return python


def peer(name: str, statements: str, **arrays: Floats) -> Peer:
    """Time one line of statements, which read the arrays by name and set `values`."""

    def time() -> Timing:
        with tempfile.TemporaryDirectory() as folder:
            np.savez(Path(folder, "in.npz"), **arrays)
            script = _SCRIPT.format(statements=statements)
            subprocess.run([_python(), "-c", script], cwd=folder, check=True)
            with np.load(Path(folder, "out.npz")) as result:
                return Timing(float(result["seconds"]), result["values"])

    return Peer(name, time)
