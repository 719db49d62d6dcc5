"""Times calls, and describes a job so that the runner can compare planish with its peers."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Call = Callable[[], Any]


@dataclass(frozen=True)
class Timing:
    seconds: float
    values: Any


def best_of(call: Call, seconds: float = 1.0, least: int = 3) -> Timing:
    """Repeat for about `seconds`, and at least `least` times unless the call is very slow."""
    best, runs, start = np.inf, 0, time.perf_counter()
    while True:
        before = time.perf_counter()
        values = call()
        after = time.perf_counter()
        best, runs = min(best, after - before), runs + 1
        if after - start > (seconds if runs >= least else 5 * seconds):
            return Timing(best, values)


def fit_predict(estimator: Any, x: Any, y: Any) -> Call:
    return lambda: estimator.fit(x, y).predict(x)


@dataclass(frozen=True)
class Peer:
    name: str
    time: Callable[[], Timing]

    @classmethod
    def of(cls, name: str, *calls: Call) -> Peer:
        """Several calls are settings of one peer, such as threads on and off; the best counts."""
        return cls(name, lambda: min(map(best_of, calls), key=lambda timing: timing.seconds))


def largest_difference(ours: Any, theirs: Any) -> str:
    return f"{np.nanmax(np.abs(np.asarray(theirs) - ours)):.0e}"


@dataclass(frozen=True)
class Job:
    """One row: our time against that of the fastest peer."""

    name: str
    ours: Call
    peers: Sequence[Peer]
    target: float | None
    compare: Callable[[Any, Any], str] = largest_difference


def peak_bytes(setup: str, statement: str) -> int:
    """Measure, in a new process on Linux, the most memory that a statement adds."""
    script = f"""
import re
def status(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
{setup}
with open("/proc/self/clear_refs", "w") as reset:
    reset.write("5")
before = status("VmRSS")
{statement}
print(status("VmHWM") - before)
"""
    return int(subprocess.check_output([sys.executable, "-c", script]))


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f} ms" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def marked(figure: str, meets_target: bool) -> str:
    return figure if meets_target else f"{figure} (missed)"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def _row(job: Job) -> list[str]:
    ours = best_of(job.ours)
    timings = [(peer.time(), peer.name) for peer in job.peers]
    theirs, name = min(timings, key=lambda pair: pair[0].seconds)
    ratio = theirs.seconds / ours.seconds
    target = "" if job.target is None else f"{job.target:g}x"
    return [
        job.name,
        duration(ours.seconds),
        f"{name}: {duration(theirs.seconds)}",
        job.compare(ours.values, theirs.values),
        f"**{ratio:,.{1 if ratio < 100 else 0}f}x**",
        marked(target, ratio >= (job.target or 0)),
    ]


def print_jobs(jobs: Iterable[Job]) -> None:
    header = ["Job", "planish", "Fastest peer", "Peer differs by", "Ratio", "Target"]
    print_table(header, map(_row, jobs))
