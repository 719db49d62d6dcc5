"""Turns a series into a regression, and a regression's predictions back into a forecast."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from planish import _options
from planish._methods import REGRESSORS
from planish._types import Floats
from planish.estimators.selection import IS_FORECASTING
from planish.forecast.reach import Reach

_FARTHEST = 100_000


@dataclass(frozen=True)
class Problem:
    """What an estimator learns from a series."""

    regressor: str
    lags: int

    @classmethod
    def checked(cls, regressor: object, lags: object) -> Self:
        """Make one from a user's options."""
        known = _options.choice("regressor", regressor, {name: name for name in REGRESSORS})
        return cls(known, _options.at_least("lags", lags, 1))

    @property
    def predictors(self) -> int:
        """The number of columns that the estimator gets."""
        return 1 if self.regressor == "time" else self.lags

    @property
    def fewest_values(self) -> int:
        """The length of a series that gives two rows to fit."""
        return 2 + {"time": 0, "levels": self.lags}.get(self.regressor, self.lags + 1)

    def steps(self, values: Floats) -> Floats:
        """Give the series that the estimator predicts."""
        if self.regressor == "returns":
            if (values <= 0).any():
                raise ValueError(
                    f"regressor 'returns' needs values above zero; got {values[values <= 0][0]:g}. "
                    "Use the regressor 'differences'"
                )
            return np.log(values[1:] / values[:-1])
        return np.diff(values) if self.regressor == "differences" else values

    def fit(self, estimator: Any, values: Floats) -> Any:
        """Fit the estimator, with the oldest lag in the first column."""
        if len(values) < self.fewest_values:
            rule = f"at least {self.fewest_values} values long for {self.lags} lag(s)"
            raise _options.refusal("series", rule, len(values))
        steps = self.steps(values)
        if self.regressor == "time":
            x, y = np.arange(len(steps), dtype=float)[:, None], steps.copy()
        else:
            x = np.column_stack([steps[lag : lag - self.lags] for lag in range(self.lags)])
            y = steps[self.lags :].copy()
        before = IS_FORECASTING.set(True)
        try:
            estimator.fit(x, y)
        finally:
            IS_FORECASTING.reset(before)
        return estimator

    def paths(self, estimator: Any, values: Floats, horizon: int, origins: int) -> Floats:
        """Forecast from each of the last ``origins`` values, with a fit up to the first of them.

        Each step's prediction is a lag of the following ones.
        """
        if horizon > _FARTHEST:
            raise _options.refusal("horizon", f"at most {_FARTHEST}", horizon)
        steps = self.steps(values)
        are_changes = self.regressor in ("returns", "differences")
        reach = Reach(estimator, steps[: len(steps) - origins + 1], are_changes)
        if self.regressor == "time":
            result = reach.values_ahead(horizon)[None]
        else:
            paths = np.empty((origins, self.lags + horizon))
            for lag in range(self.lags):
                paths[:, lag] = steps[len(steps) - origins - self.lags + 1 + lag :][:origins]
            for step in range(horizon):
                paths[:, step + self.lags] = reach.next_steps(paths[:, step : step + self.lags])
            result = paths[:, self.lags :]
        if self.regressor == "returns":
            with np.errstate(over="ignore"):
                result = values[-origins:, None] * np.exp(result.cumsum(axis=1))
        elif self.regressor == "differences":
            result = values[-origins:, None] + result.cumsum(axis=1)
        if not np.isfinite(result).all():
            raise ValueError("the forecast is not finite")
        return result

    def forecast(self, estimator: Any, values: Floats, horizon: int) -> Floats:
        """Give the next values."""
        return self.paths(estimator, values, horizon, 1).ravel()
