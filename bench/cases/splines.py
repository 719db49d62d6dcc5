"""Smoothing and penalised splines."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from csaps import csaps

from bench.harness import Job, Peer, fit_predict, print_jobs
from bench.inputs import Floats, standard
from bench.peers import r
from planish import PenalizedSpline, SmoothingSpline

_BAM = 'fitted(mgcv::bam(y ~ s(x, bs = "ps", k = 40), discrete = TRUE, nthreads = 2))'


def _csaps(x: Floats, y: Floats, lam: float) -> Floats:
    order = np.argsort(x)
    return csaps(x[order], y[order], x, smooth=1 / (1 + lam))


def jobs() -> Iterator[Job]:
    for n in (1000, 100_000, 1_000_000):
        x, y = standard(n)
        peers = [Peer.of("csaps", partial(_csaps, x, y, 1.0))]
        yield Job(f"Fixed lam, n = {n:,}", fit_predict(SmoothingSpline(1.0), x, y), peers, 10)

    for n, target in ((1000, 4), (100_000, 5), (1_000_000, 5)):
        x, y = standard(n)
        peers = [r.peer("R, reduced knots", x, y, "predict(smooth.spline(x, y), x)$y")]
        ours = fit_predict(SmoothingSpline(criterion="gcv"), x, y)
        yield Job(f"GCV, n = {n:,}", ours, peers, target)
        if n == 1000:
            yield Job(
                "The default criterion, n = 1,000", fit_predict(SmoothingSpline(), x, y), peers, 3
            )

    for n in (100_000, 1_000_000):
        x, y = standard(n)
        peers = [r.peer("mgcv `bam`, binned", x, y, _BAM)]
        ours = fit_predict(PenalizedSpline(n_basis=40, criterion="reml"), x, y)
        yield Job(f"Penalised, REML, n = {n:,}", ours, peers, 10)


def run() -> None:
    print_jobs(jobs())
