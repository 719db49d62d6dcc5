"""Additive models beside mgcv: time, memory, error and bands."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

import planish
from bench.harness import (
    Job,
    Peer,
    best_of,
    duration,
    fit_predict,
    marked,
    peak_bytes,
    print_jobs,
    print_table,
)
from bench.inputs import Floats
from bench.peers import mgcv, r, rust
from planish.terms import RandomEffect, Smooth, Surface

_SAMPLES = 40
_RUST = "m = mgcv_rust.Gam(family={!r}, k_default=20); m.fit(x, y); values = m.predict(x)"
_NULL_SAMPLES = 500
_R_FAMILIES = {
    "gaussian": "gaussian",
    "binomial": "binomial",
    "poisson": "poisson",
    "negative-binomial": "nb()",
    "gamma": "Gamma('log')",
}


def _truth(x: Floats) -> Floats:
    """Give the test function of Gu and Wahba, in which the fourth predictor has no effect."""
    third = x[:, 2]
    bumps = 0.2 * third**11 * (10 * (1 - third)) ** 6 + 10 * (10 * third) ** 3 * (1 - third) ** 10
    return 2 * np.sin(np.pi * x[:, 0]) + np.exp(2 * x[:, 1]) + bumps


def sample(
    n: int, family: str = "gaussian", predictors: int = 4, seed: int = 0
) -> tuple[Floats, Floats, Floats]:
    """Give x, y and the true mean."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 1, (n, predictors))
    link = _truth(x)
    if family == "gaussian":
        return x, rng.normal(link, 2), link
    if family == "binomial":
        return x, 1.0 * (rng.random(n) < expit((link - 7.5) / 3)), expit((link - 7.5) / 3)
    mean = np.exp(link / 7)
    if family == "gamma":
        return x, rng.gamma(3, mean / 3), mean
    return x, 1.0 * rng.poisson(mean if family == "poisson" else rng.gamma(3, mean / 3)), mean


def _formula(count: int, name: str = "x{}") -> str:
    return " + ".join(f"s({name.format(j + 1)}, bs = 'ps', k = 20)" for j in range(count))


def _smooths(count: int) -> list[Smooth]:
    return [Smooth(j, n_basis=20) for j in range(count)]


def _bam(x: Floats, y: Floats, formula: str, family: str = "gaussian") -> Peer:
    setup = (
        "suppressMessages(library(mgcv)); d <- data.frame(y, x); d$g <- factor(round(x[, ncol(x)]))"
    )
    call = f"fitted(bam(y ~ {formula}, {family}, d, discrete = TRUE, nthreads = 2))"
    return r.peer("`bam`, binned", x, y, call, setup=setup)


def _jobs() -> Iterator[Job]:
    for family, targets in ("gaussian", (5, 10, 20)), ("binomial", (8, 5, 10)):
        for n, target in zip((1000, 100_000, 1_000_000), targets, strict=True):
            x, y, _ = sample(n, family)
            peers = [_bam(x, y, _formula(4, "X{}"), family)]
            peers += [rust.peer("mgcv-rust", _RUST.format(family), x=x, y=y)] * (n == 1000)
            yield Job(
                f"{family}, n = {n:,}",
                fit_predict(planish.AdditiveModel(_smooths(4), family), x, y),
                peers,
                target,
            )
    x, y, _ = sample(100_000, predictors=20)
    yield Job(
        "20 smooths, n = 100,000",
        fit_predict(planish.AdditiveModel(_smooths(20)), x, y),
        [_bam(x, y, _formula(20, "X{}"))],
        3,
    )
    x, y, _ = sample(100_000)
    surface = _bam(x, y, "te(X1, X3, bs = 'ps', k = 10)")
    yield Job(
        "A surface, n = 100,000",
        fit_predict(planish.AdditiveModel([Surface(0, 2, 10)]), x, y),
        [surface],
        3,
    )
    x, y = _grouped(1000)
    peer = _bam(x, y, _formula(4, "X{}") + " + s(g, bs = 're')")
    yield Job("1,000 random levels, n = 100,000", fit_predict(_WITH_LEVELS, x, y), [peer], 3)


_WITH_LEVELS = planish.AdditiveModel([*_smooths(4), RandomEffect(4)])


def _grouped(levels: int) -> tuple[Floats, Floats]:
    x, y, _ = sample(100_000)
    rng = np.random.default_rng(1)
    group = rng.integers(0, levels, len(y))
    return np.c_[x, group], y + rng.normal(size=levels)[group]


def _accuracy(family: str) -> list[str]:
    samples = [sample(400, family, seed=seed) for seed in range(_NULL_SAMPLES)]
    fits = [planish.AdditiveModel(family=family).fit(x, y) for x, y, _ in samples]
    truths = np.array([mean for _, _, mean in samples])
    ends = np.array([fit.predict_interval(x) for fit, (x, _, _) in zip(fits, samples, strict=True)])
    formula = "y ~ s(x1) + s(x2) + s(x3) + s(x4)"
    call = f"fitted(gam({formula}, {_R_FAMILIES[family]}, data, method = 'REML', select = TRUE))"
    theirs = mgcv.on_each(call, [one[:2] for one in samples[:_SAMPLES]])
    ours = np.array([fit.fitted_ for fit in fits[:_SAMPLES]])
    ratio = np.linalg.norm(ours - truths[:_SAMPLES]) / np.linalg.norm(theirs - truths[:_SAMPLES])
    covered = np.mean((ends[:, 0] <= truths) & (truths <= ends[:, 1]))
    alarms = np.mean([fit.terms_["p_value"].iloc[3] < 0.05 for fit in fits])
    return [
        family,
        marked(f"{ratio:.2f}", ratio <= 1.05),
        marked(f"{covered:.1%}", 0.92 <= covered <= 0.99),
        marked(f"{alarms:.1%}", alarms <= 0.08),
    ]


def run() -> None:
    print_jobs(_jobs())
    seconds = best_of(fit_predict(_WITH_LEVELS, *_grouped(10_000))).seconds
    print(f"10,000 levels on 100,000 rows: {duration(seconds)} (target: 2,000 ms)")
    setup = """
import planish
from bench.cases.additive import sample
x, y, _ = sample(10**7, "binomial")
model = planish.AdditiveModel(family="binomial")
"""
    beyond_copy = peak_bytes(setup, "model.fit(x, y)") / 1e7 - 40
    print(f"Ten million rows: {beyond_copy:.0f} bytes a row beyond the copy (target: 100)\n")
    header = [
        "400 rows",
        "Error over mgcv's (at most 1.05)",
        "Bands cover (92 to 99%)",
        "False alarms (at most 8%)",
    ]
    print_table(header, map(_accuracy, _R_FAMILIES))
