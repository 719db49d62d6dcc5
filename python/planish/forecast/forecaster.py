"""Forecasts from any regressor."""

from typing import Any, Self

from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from planish import _options
from planish._types import Data, Floats
from planish.forecast.intervals import interval
from planish.forecast.problem import Problem
from planish.forecast.series import history


class Forecaster(BaseEstimator):  # type: ignore[misc]
    """Forecasts a series by regression on its own past.

    Parameters
    ----------
    estimator : scikit-learn regressor
        It is cloned, and never changed.
    regressor : {"returns", "differences", "levels", "time"}
        What it learns: the next log-return, change or value from the last ``lags`` of them, or the
        value from the row number.
    lags : int
        How many past steps are the predictors.

    Attributes
    ----------
    estimator_ : regressor
        The fitted clone.

    Examples
    --------
    >>> import planish
    >>> growth = [100 * 1.1**year for year in range(12)]
    >>> planish.Forecaster(planish.KernelRegression()).fit(growth).forecast(2).round(1)
    array([313.8, 345.2])
    """

    def __init__(self, estimator: Any, regressor: str = "returns", lags: int = 1) -> None:
        self.estimator = estimator
        self.regressor = regressor
        self.lags = lags

    def fit(self, series: Data) -> Self:
        """Fit to a series.

        A pandas Series on dates may be in any order; anything else must be oldest first. Missing
        values are skipped, so a step is one observation, such as a trading day.

        Examples
        --------
        >>> import planish
        >>> forecaster = planish.Forecaster(planish.KNNRegression(20))
        >>> forecaster.fit(planish.datasets.load("wti")).estimator_
        KNNRegression(k=20)
        """
        problem, values = Problem.checked(self.regressor, self.lags), history(series).values
        self.estimator_ = problem.fit(clone(self.estimator), values)
        self._fitted_to = (problem.regressor, problem.lags, values)
        return self

    def forecast(self, horizon: int = 1) -> Floats:
        """Give the next ``horizon`` values.

        Examples
        --------
        >>> import planish
        >>> planish.Forecaster(planish.Loess(degree=1), "time").fit(range(9)).forecast(2)
        array([ 9., 10.])
        """
        check_is_fitted(self)
        regressor, lags, values = self._fitted_to
        steps = _options.at_least("horizon", horizon, 1)
        return Problem(regressor, lags).forecast(self.estimator_, values, steps)

    def forecast_interval(self, horizon: int = 1, level: float = 0.95) -> tuple[Floats, Floats]:
        """Give the lower and upper ends of an interval for each of the next ``horizon`` values.

        It comes from the errors of refits to earlier parts of the series, on the values after
        them, and it follows the recent size of the changes.

        Examples
        --------
        >>> import planish
        >>> wti = planish.datasets.load("wti").dropna()
        >>> lower, upper = planish.Forecaster(planish.Loess()).fit(wti).forecast_interval(1)
        >>> bool(lower[0] < wti.iloc[-1] < upper[0])
        True
        """
        forecast = self.forecast(horizon)
        regressor, lags, values = self._fitted_to
        return interval(
            Problem(regressor, lags), self.estimator_, values, forecast, _options.level(level)
        )
