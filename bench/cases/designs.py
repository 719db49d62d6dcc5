"""Inputs that nothing was tuned for, as multiples of the time on uniform x."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

import planish
from bench.features import FEATURES, FIXED, Feature
from bench.harness import Call, best_of, duration, fit_predict, print_table
from bench.inputs import DESIGNS, designed, standard
from bench.operations import OPERATIONS, Operation

ROWS = 100_000
EXTREMES = {
    "Loess, 10 neighbours": Feature(planish.Loess(neighbors=10)),
    "Loess, span 1": Feature(planish.Loess(1)),
    "Loess, cubic": Feature(planish.Loess(degree=3)),
    "Gaussian, bandwidth 0.0005": Feature(planish.KernelRegression(0.0005, degree=1)),
    "Gaussian, bandwidth 20": Feature(planish.KernelRegression(20, degree=1)),
    "k-NN, k = 20,000": Feature(planish.KNNRegression(20_000)),
}


def _relative(name: str, n: int, calls: Iterable[Call]) -> list[str]:
    uniform, *others = (best_of(call, 0.05).seconds for call in calls)
    return [name, f"{n:,}", duration(uniform), *(f"{seconds / uniform:.1f}" for seconds in others)]


def _by_design(name: str, feature: Feature) -> list[str]:
    n = min(ROWS, feature.most_rows // (1 if feature.predictors == 1 else 10))
    calls = (
        fit_predict(feature.model, *designed(design, n, feature.predictors)) for design in DESIGNS
    )
    return _relative(name, n, calls)


def _operation_by_design(name: str, operation: Operation) -> list[str]:
    inputs = (designed(design, ROWS) for design in DESIGNS)
    calls = (partial(operation.function, x, operation.response(y)) for x, y in inputs)
    return _relative(name, ROWS, calls)


def _by_queries() -> Iterator[list[str]]:
    many, few = standard(10**6), standard(1000)
    for name, feature in FIXED.items():
        cases = ((many, few[0][:10]), (few, many[0]), (many, np.linspace(-20, 30, 10**5)))
        calls = (partial(feature.model.fit(*data).predict, at) for data, at in cases)
        yield [name, *(duration(best_of(call, 0.1).seconds) for call in calls)]


def run() -> None:
    print_table(["", "n", *DESIGNS], (_by_design(*item) for item in (FEATURES | EXTREMES).items()))
    along_x = {name: one for name, one in OPERATIONS.items() if one.function and "stl" not in name}
    print_table(["", "n", *DESIGNS], (_operation_by_design(*item) for item in along_x.items()))
    cases = [
        "10 queries on 1,000,000 rows",
        "1,000,000 on 1,000",
        "100,000, mostly outside, on 1,000,000",
    ]
    print_table(["`predict` alone", *cases], _by_queries())
