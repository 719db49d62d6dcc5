"""Standard errors."""

from functools import partial
from typing import Any

from bench.features import FIXED
from bench.harness import Job, best_of, duration, fit_predict, print_jobs, print_table
from bench.inputs import Floats, standard
from bench.peers import r


def _errors(model: Any, x: Floats, y: Floats) -> Floats:
    return model.fit(x, y).predict(x, return_std=True)[1]


def _row(name: str, x: Floats, y: Floats) -> list[str]:
    alone = best_of(fit_predict(FIXED[name].model, x, y)).seconds
    both = best_of(partial(_errors, FIXED[name].model, x, y)).seconds
    return [name, duration(alone), duration(both), f"{both / alone:.1f}x"]


def run() -> None:
    x, y = standard(5000)
    peer = r.peer("R, interpolated", x, y, "predict(loess(y ~ x, span = 0.3), se = TRUE)$se.fit")
    print_jobs(
        [
            Job(
                "LOESS with errors, n = 5,000",
                partial(_errors, FIXED["Loess"].model, x, y),
                [peer],
                500,
            )
        ]
    )
    x, y = standard(1_000_000)
    header = ["n = 1,000,000", "Fit", "With errors", "Ratio (target: at most 4x)"]
    print_table(header, (_row(name, x, y) for name in FIXED))
