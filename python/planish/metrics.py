"""Errors of forecasts, and a test of whether two forecasters differ."""

from typing import NamedTuple

import numpy as np
lazy from scipy.fft import dct
lazy from scipy.special import stdtr

from planish import _containers, _input, _options
from planish._types import Data, Floats

__all__ = ["DieboldMariano", "diebold_mariano", "mape", "mase"]

# From here on, the autocovariances are too many to estimate, and the usual test rejects too often.
_LONG_HORIZON = 5


def _finite(name: str, data: Data, length: int | None = None) -> Floats:
    values = _input.vector(name, data)
    if length is not None and len(values) != length:
        raise _options.refusal(name, f"of the same length as actual, {length}", len(values))
    if not len(values):
        raise ValueError(f"{name} must hold at least one value; got none")
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(f"{name} must be finite; got {values[bad[0]]} at position {bad[0]}")
    return values


def _absolute_errors(actual: Floats, name: str, forecast: Data) -> Floats:
    return np.abs(_finite(name, forecast, len(actual)) - actual)


def _percentages(errors: Floats, actual: Floats) -> Floats:
    if len(zeros := np.flatnonzero(actual == 0)):
        raise ValueError(
            f"actual must not be zero, since MAPE divides by it; got 0 at position {zeros[0]}. "
            "MASE has no such limit"
        )
    percentages: Floats = 100 * errors / np.abs(actual)
    return percentages


def mape(actual: Data, forecast: Data) -> float:
    """Give the mean absolute percentage error, in percent. An actual value of zero is an error.

    Examples
    --------
    >>> from planish.metrics import mape
    >>> mape([100, 200], [110, 190])
    7.5
    """
    _containers.check_alignment(actual=actual, forecast=forecast)
    truth = _finite("actual", actual)
    return float(_percentages(_absolute_errors(truth, "forecast", forecast), truth).mean())


def mase(actual: Data, forecast: Data, history: Data, period: int = 1) -> float:
    """Give the mean absolute error over that of the naive forecast within ``history``.

    Parameters
    ----------
    actual, forecast : array-like
        The values, and their forecasts.
    history : array-like
        The series that the forecaster was fitted to, oldest first. It may have gaps.
    period : int
        The naive forecast is the value this many steps before, such as 12 for monthly seasons.

    Examples
    --------
    >>> from planish.metrics import mase
    >>> mase([7, 9], [8, 8], history=[1, 3, 5])
    0.5
    """
    _containers.check_alignment(actual=actual, forecast=forecast)
    past, lag = _input.vector("history", history), _options.at_least("period", period, 1)
    steps = np.abs(past[lag:] - past[:-lag])
    steps = steps[~np.isnan(steps)]
    if not (steps.any() and np.isfinite(steps).all()):
        raise ValueError(f"history must be finite, and change over {lag} step(s) at least once")
    errors = _absolute_errors(_finite("actual", actual), "forecast", forecast)
    return float(errors.mean() / steps.mean())


class DieboldMariano(NamedTuple):
    """The result of `diebold_mariano`. A negative statistic favours the first forecast.

    Examples
    --------
    >>> from planish.metrics import diebold_mariano
    >>> diebold_mariano([1, 2, 3], [1, 1, 1], [1, 1, 1])
    DieboldMariano(statistic=0.0, p_value=1.0)
    """

    statistic: float
    p_value: float


def _cosine_p_value(differences: Floats, horizon: int) -> float:
    """Test the mean against the waves that are too slow for overlapping forecasts to affect."""
    waves = max(len(differences) // (2 * horizon), 1)
    mean, *slowest = dct(differences, norm="ortho")[: waves + 1]
    size = np.sqrt(np.mean(np.square(slowest)))
    return float(2 * stdtr(waves, -abs(mean) / size)) if size else 0.0


def _test_differences(differences: Floats, horizon: int) -> DieboldMariano:
    n, mean = len(differences), float(differences.mean())
    if np.ptp(differences) == 0:
        return DieboldMariano(mean and mean * np.inf, float(mean == 0))
    centred = differences - mean
    covariances = np.array([centred[lag:] @ centred[: n - lag] for lag in range(horizon)]) / n
    variance = 2 * covariances.sum() - covariances[0]
    if variance <= 0:
        variance = 2 * covariances @ (1 - np.arange(horizon) / horizon) - covariances[0]
    correction = (n + 1 - 2 * horizon + horizon * (horizon - 1) / n) / n
    statistic = float(mean * np.sqrt(correction * n / variance))
    p_value = float(2 * stdtr(n - 1, -abs(statistic)))
    if horizon >= _LONG_HORIZON:
        p_value = max(p_value, _cosine_p_value(differences, horizon))
    return DieboldMariano(statistic, p_value)


def diebold_mariano(
    actual: Data, first: Data, second: Data, horizon: int = 1, loss: str = "squared"
) -> DieboldMariano:
    """Test, on both sides, whether two forecasts are equally accurate.

    It has the small-sample correction of Harvey, Leybourne and Newbold (1997). If the estimated
    variance is not positive, the autocovariances get Bartlett's weights. From a horizon of 5, the
    p-value is no less than that of the cosine test of Lazarus, Lewis, Stock and Watson (2018).

    Parameters
    ----------
    actual, first, second : array-like
        The values in time order, and two forecasts of them.
    horizon : int
        How many steps ahead the forecasts were made.
    loss : {"squared", "absolute", "percentage"}
        What an error costs.

    Examples
    --------
    >>> from planish.metrics import diebold_mariano
    >>> actual = [1, 2, 3, 4, 5, 6]
    >>> test = diebold_mariano(actual, [1, 2, 3, 5, 5, 6], [3, 0, 5, 1, 7, 4])
    >>> test.statistic < 0, test.p_value < 0.01
    (True, True)
    """
    _containers.check_alignment(actual=actual, first=first, second=second)
    truth = _finite("actual", actual)
    steps = _options.at_least("horizon", horizon, 1)
    if steps >= len(truth):
        raise _options.refusal("horizon", f"below the number of forecasts, {len(truth)}", horizon)
    losses = {
        "squared": np.square,
        "absolute": np.abs,
        "percentage": lambda e: _percentages(e, truth),
    }
    cost: Data = _options.choice("loss", loss, losses)
    ours, theirs = (
        _absolute_errors(truth, "first", first),
        _absolute_errors(truth, "second", second),
    )
    return _test_differences(cost(ours) - cost(theirs), steps)
