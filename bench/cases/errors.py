"""Standard errors."""

from functools import partial
from typing import Any

import planish
from bench.harness import Job, best_of, duration, fit_predict, print_jobs, print_table
from bench.inputs import Floats, standard
from bench.peers import r

FIXED = {
    "Loess": planish.Loess(0.3),
    "Loess, robust": planish.Loess(0.3, degree=1, robust_iterations=3),
    "Gaussian local linear": planish.KernelRegression(0.2, degree=1),
    "Epanechnikov": planish.KernelRegression(0.2, kernel="epanechnikov"),
    "Spline kernel": planish.KernelRegression(0.2, kernel="spline"),
    "k-NN": planish.KNNRegression(20),
    "k-NN, linear weights": planish.KNNRegression(20, weights="linear"),
    "Smoothing spline": planish.SmoothingSpline(1.0),
    "Penalised spline": planish.PenalizedSpline(1.0),
    "RBF network": planish.RBFNetwork(30, spread=1.0, ridge=0.01),
}


def _errors(model: Any, x: Floats, y: Floats) -> Floats:
    return model.fit(x, y).predict(x, return_std=True)[1]


def _row(name: str, x: Floats, y: Floats) -> list[str]:
    alone = best_of(fit_predict(FIXED[name], x, y)).seconds
    both = best_of(partial(_errors, FIXED[name], x, y)).seconds
    return [name, duration(alone), duration(both), f"{both / alone:.1f}x"]


def run() -> None:
    x, y = standard(5000)
    peer = r.peer("R, interpolated", x, y, "predict(loess(y ~ x, span = 0.3), se = TRUE)$se.fit")
    print_jobs(
        [Job("LOESS with errors, n = 5,000", partial(_errors, FIXED["Loess"], x, y), [peer], 500)]
    )
    x, y = standard(1_000_000)
    header = ["n = 1,000,000", "Fit", "With errors", "Ratio (target: at most 4x)"]
    print_table(header, (_row(name, x, y) for name in FIXED))
