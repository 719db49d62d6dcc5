"""The forecasts of a backtest, while it runs."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from planish._methods import NAIVE
from planish._types import Floats
from planish.forecast.problem import Problem
from planish.forecast.series import History


def _series_means(errors: Floats) -> pd.Series[float]:
    known = (~np.isnan(errors)).sum(axis=1)
    return pd.Series(np.nansum(errors, axis=1) / np.where(known, known, np.nan))


class Protocol(NamedTuple):
    """What is forecast, and from what."""

    problem: Problem
    window: int
    test: int
    horizon: int
    metric: str
    level: float | None


@dataclass
class Outcome:
    """Forecasts as they come in, with the axes method, usable series and origin."""

    protocol: Protocol
    names: list[Hashable]
    methods: dict[str, int]
    usable: dict[Hashable, int]
    dates: pd.Index[Any]
    actual: Floats
    usual_steps: Floats  # Each series' mean absolute change in its first window
    forecasts: Floats
    ends: Floats  # With a last axis for the lower and the upper
    failures: Counter[tuple[Hashable, str, str]]

    @classmethod
    def start(
        cls,
        names: list[Hashable],
        histories: dict[Hashable, History],
        unusable: dict[Hashable, str],
        methods: list[str],
        protocol: Protocol,
    ) -> Self:
        """Begin with the naive forecasts, and with the failures of unusable series."""
        test, places = protocol.test, {name: i for i, name in enumerate([NAIVE, *methods])}
        values = np.array([history.values for history in histories.values()])
        first, *others = (history.dates[-test:] for history in histories.values())
        forecasts = np.full((len(places), len(values), test), np.nan)
        forecasts[0] = values[:, protocol.window - 1 :][:, :test]
        failures = Counter(
            {(name, method, why): test for name, why in unusable.items() for method in places}
        )
        usable = {name: i for i, name in enumerate(histories)}
        return cls(
            protocol,
            names,
            places,
            usable,
            first.append(others),
            values[:, -test:],
            np.abs(np.diff(values[:, : protocol.window])).mean(axis=1, keepdims=True),
            forecasts,
            np.full((*forecasts.shape, 2), np.nan),
            failures,
        )

    def losses(self, forecasts: Floats, metric: str) -> Floats:
        """Give what each of one method's forecasts costs. A series with a zero has no MAPE."""
        errors = np.abs(forecasts - self.actual)
        if metric == "mape":
            has_zero = (self.actual == 0).any(axis=1, keepdims=True)
            return 100 * errors / np.where(has_zero, np.nan, np.abs(self.actual))
        if metric == "mase":
            return errors / self.usual_steps
        with np.errstate(over="ignore"):
            return errors**2 if metric == "rmse" else errors

    def scores(self, forecasts: Floats, metric: str) -> pd.Series[float]:
        """Give the metric for each series."""
        means = _series_means(self.losses(forecasts, metric))
        return means**0.5 if metric == "rmse" else means

    def record(
        self, method: str, name: Hashable, start: int, forecasts: Floats, reasons: list[str]
    ) -> None:
        """Take in one task's result."""
        place = self.methods[method], self.usable[name], slice(start, start + len(forecasts))
        self.forecasts[place], self.ends[place] = forecasts[:, 0], forecasts[:, 1:]
        self.failures.update((name, method, reason) for reason in reasons)
