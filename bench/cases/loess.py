"""LOESS on one predictor."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import planish
from bench.harness import Job, fit_predict, print_jobs
from bench.inputs import standard
from bench.peers import fast_lowess, r, scikit_misc

SPAN = 0.3


def jobs() -> Iterator[Job]:
    for n, exact, target in (
        (100, True, 2),
        (1000, False, 3),
        (10_000, True, 300),
        (100_000, False, 4.5),
        (1_000_000, False, 4.5),
    ):
        x, y = standard(n)
        peers = [fast_lowess.lowess(x, y, SPAN, exact)]
        if not exact:
            peers.append(r.peer("R, approximate", x, y, f"lowess(x, y, {SPAN})", r.UNSORT))
        name = f"`lowess`, n = {n:,}" + (", against exact peers" if exact else "")
        yield Job(name, partial(planish.lowess, x, y, SPAN), peers, target)

    for n, target in ((1000, 2), (100_000, 4), (1_000_000, 4)):
        x, y = standard(n)
        peers = [fast_lowess.loess(x, y, SPAN, exact=False), scikit_misc.loess(x, y, SPAN)]
        yield Job(f"`Loess`, n = {n:,}", fit_predict(planish.Loess(SPAN), x, y), peers, target)

    x, y = standard(1000)
    many = np.sin(x)[:, None] + 0.3 * np.random.default_rng(1).normal(size=(1000, 1000))
    peers = [fast_lowess.lowess(x, many, SPAN, exact=False)]
    yield Job("`lowess`, 1,000 series of 1,000", partial(planish.lowess, x, many, SPAN), peers, 8)


def run() -> None:
    print_jobs(jobs())
