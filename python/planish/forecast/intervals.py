"""Forecast intervals, from a forecaster's own errors on values that it had not seen."""

import itertools
import math
from typing import Any

import numpy as np
from sklearn.base import clone
lazy from scipy.signal import lfilter
lazy from scipy.special import stdtrit

from planish import _options
from planish._types import Floats
from planish.forecast.problem import Problem

_MOST_ORIGINS = 1000
# A fit to lags serves many origins. One to row numbers serves only its own.
_FITS_TO_LAGS, _FITS_TO_TIME = 4, 100
# RiskMetrics' weight for daily changes, which remembers about a month
_DECAY = 0.94
# The long run's share of the variance, so that a flat spell does not close the interval
_LONG_RUN_SHARE = 0.1
# Errors of h steps overlap, so each step further needs about this many more origins.
_ORIGINS_A_STEP = 20


def _recent_sizes(values: Floats) -> Floats:
    """Give the size of the changes up to each value."""
    squares = np.diff(values, prepend=2 * values[0] - values[1]) ** 2
    recent, weight = lfilter([1], [1, -_DECAY], [squares, np.ones_like(squares)])
    long_run = squares.cumsum() / np.arange(1, len(squares) + 1)
    variance = (1 - _LONG_RUN_SHARE) * recent / weight + _LONG_RUN_SHARE * long_run
    sizes: Floats = np.sqrt(np.where(variance > 0, variance, long_run[-1] or 1))
    return sizes


def _past_forecasts(
    problem: Problem, estimator: Any, values: Floats, ends: range, horizon: int
) -> Floats:
    """Forecast from each ``values[:end]``, with a fit that has seen nothing later."""
    fits = len(ends) if problem.regressor == "time" else min(_FITS_TO_LAGS, len(ends))
    cuts = np.linspace(ends.start, ends.stop, fits + 1).round().astype(int)
    paths: list[Floats] = []
    for first, stop in itertools.pairwise(cuts):
        try:
            fitted = problem.fit(clone(estimator), values[:first])
        except ValueError:
            if paths or stop == ends.stop:
                raise
            continue  # The early part of a series may be too short for this estimator.
        paths.append(problem.paths(fitted, values[: stop - 1], horizon, stop - first))
    return np.concatenate(paths)


def _multiple(errors: Floats, level: float) -> float:
    """Give the conformal quantile, or Student's where the errors are too few to have one."""
    rank = math.ceil((len(errors) + 1) * level)
    if rank <= len(errors):
        return float(np.partition(errors, rank - 1)[rank - 1])
    return float(
        max(errors.max(), stdtrit(len(errors), (1 + level) / 2) * np.sqrt(np.mean(errors**2)))
    )


def interval(
    problem: Problem, estimator: Any, values: Floats, forecast: Floats, level: float
) -> tuple[Floats, Floats]:
    """Give the ends about ``forecast``, which ``estimator`` made from ``values``."""
    most = _FITS_TO_TIME if problem.regressor == "time" else _MOST_ORIGINS
    ends = range(max(problem.fewest_values, len(values) // 3, len(values) - most), len(values))
    if len(ends) < 3:
        raise _options.refusal(
            "series",
            f"at least {problem.fewest_values + 3} values long for an interval",
            len(values),
        )
    measured = min(len(forecast), max(len(ends) // _ORIGINS_A_STEP, 1))
    past = _past_forecasts(problem, estimator, values, ends, measured)
    is_relative = problem.regressor == "returns"
    actual, past = (np.log(values), np.log(past)) if is_relative else (values, past)
    first, sizes = len(values) - len(past), _recent_sizes(actual)
    multiples = np.empty(len(forecast))
    for step in range(measured):
        count = len(past) - step
        errors = np.abs(actual[first + step :] - past[:count, step])
        multiples[step] = _multiple(errors / sizes[first - 1 :][:count], level)
    # Further ahead than can be measured, they grow as a random walk's do.
    multiples[measured:] = multiples[measured - 1] * np.sqrt(
        np.arange(measured + 1, len(forecast) + 1) / measured
    )
    width = sizes[-1] * np.maximum.accumulate(multiples)
    if is_relative:
        return forecast * np.exp(-width), forecast * np.exp(width)
    return forecast - width, forecast + width
