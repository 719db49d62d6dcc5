"""Rolling-origin backtests, spread over workers by joblib."""

import contextlib
import threading
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone

from planish import _options
from planish._core import core
from planish._methods import BACKTEST_CRITERIA, METHODS, METRICS, NAIVE
from planish._progress import Progress
from planish._types import Data, Floats
from planish.estimators.base import Smoother
from planish.forecast.comparison import Comparison
from planish.forecast.intervals import interval
from planish.forecast.outcome import Outcome, Protocol
from planish.forecast.problem import Problem
from planish.forecast.series import History, history, named_series

_ORIGINS_PER_TASK = 20


class _Stop(threading.Event):
    """Ends the tasks on threads, which joblib cannot stop as it does those of other processes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


@dataclass(frozen=True, eq=False)
class _Task:
    """Some consecutive forecasts of one series by one method.

    It carries its own data. Dask would put large arguments on one worker, and lose them with it.
    """

    estimator: Any
    protocol: Protocol
    values: Floats  # From the start of the first window to the end of the last
    stop: _Stop

    def __call__(self) -> tuple[Floats, list[str]]:
        """Give the forecasts, each with the ends of any interval, and the causes of failure."""
        problem, window, level = self.protocol.problem, self.protocol.window, self.protocol.level
        forecasts, reasons = np.full((len(self.values) - window + 1, 3), np.nan), []
        ours = isinstance(self.estimator, Smoother)
        model = clone(self.estimator).set_params(n_jobs=1) if ours else None
        for start in range(len(forecasts)):
            if self.stop.is_set():
                break
            past = self.values[start : start + window]
            try:
                # Other regressors may keep state between fits.
                fitted = problem.fit(model if ours else clone(self.estimator), past)
                path = problem.forecast(fitted, past, self.protocol.horizon)
                if level is not None:
                    forecasts[start, 1:] = np.array(interval(problem, fitted, past, path, level))[
                        :, -1
                    ]
                forecasts[start, 0] = path[-1]
            except Exception as error:
                reasons.append(str(error) if type(error) is ValueError else repr(error))
        return forecasts, reasons


def _named(name: object, criterion: str) -> Any:
    method = _options.choice("methods", name, {NAIVE: None, **METHODS})
    return method and method.make(**method.tuning, criterion=criterion)


def _estimators(
    methods: Iterable[str] | Mapping[str, Any] | None, criterion: str
) -> dict[str, Any]:
    _options.choice("criterion", criterion, dict.fromkeys(BACKTEST_CRITERIA))
    if not isinstance(methods, Mapping):
        methods = METHODS if methods is None else methods
        names = (
            list(methods)
            if isinstance(methods, Iterable) and not isinstance(methods, str)
            else [methods]
        )
        if not all(isinstance(name, str) for name in names):
            raise ValueError("methods must be a list of names, or a mapping of names to regressors")
        methods = {name: name for name in names}
    found = {name: _named(m, criterion) if isinstance(m, str) else m for name, m in methods.items()}
    if found.pop(NAIVE, None) is not None:
        raise ValueError(
            f"methods must keep the name {NAIVE!r} for the last value; got a regressor"
        )
    for name, estimator in found.items():
        if not all(hasattr(estimator, member) for member in ("fit", "predict", "get_params")):
            raise _options.refusal(f"methods[{name!r}]", "a scikit-learn regressor", estimator)
    return found


def _recent(series: Data, protocol: Protocol) -> History:
    """Give the part of a series that the backtest uses."""
    values, dates = history(series)
    needed = protocol.window + protocol.horizon - 1 + protocol.test
    if len(values) < needed:
        raise ValueError(
            f"series must have {needed} values for window {protocol.window}, test {protocol.test} "
            f"and horizon {protocol.horizon}; got {len(values)}"
        )
    values, dates = values[-needed:], dates[-needed:]
    protocol.problem.steps(values[protocol.test - 1 : protocol.window])  # Part of every window
    if protocol.metric == "mase" and not np.ptp(values[: protocol.window]):
        raise ValueError("series must change within its first window, since MASE divides by that")
    if protocol.metric == "mape" and (zero := values[-protocol.test :] == 0).any():
        where = dates[-protocol.test :][zero][0]
        raise ValueError(
            f"an actual value must not be zero, since MAPE divides by it; got 0 at {where}. "
            "Use the metric 'mae', 'rmse' or 'mase'"
        )
    return History(values, dates)


def _is_positive(series: Data) -> bool:
    try:
        return bool((history(series).values > 0).all())
    except ValueError:
        return True  # It is reported among the series that cannot be used.


def _workers(n_jobs: int | None) -> int:
    if n_jobs is not None:
        return _options.threads(n_jobs)
    if configured := joblib.parallel.get_active_backend()[1]:
        return int(configured)
    return core.thread_count(0)


def _run(
    histories: dict[Hashable, History], estimators: dict[str, Any], protocol: Protocol, n_jobs: int
) -> Iterator[tuple[tuple[str, Hashable, int], tuple[Floats, list[str]]]]:
    starts = range(0, protocol.test, _ORIGINS_PER_TASK)
    # The named methods end with the slowest, which should start first.
    keys = [
        (method, name, start)
        for method in reversed(estimators)
        for name in histories
        for start in starts
    ]

    stop = _Stop()

    def task(method: str, name: Hashable, start: int) -> Any:
        end = min(protocol.test, start + _ORIGINS_PER_TASK) + protocol.window - 1
        values = histories[name].values[start:end]
        return joblib.delayed(_Task(estimators[method], protocol, values, stop))()

    # The core releases the GIL, and threads start at once.
    ours = all(isinstance(estimator, Smoother) for estimator in estimators.values())
    prefer = "threads" if ours else "processes"
    # joblib's multiprocessing backend gives its results only at the end.
    streams = joblib.parallel.get_active_backend(prefer)[0].supports_return_generator
    parallel = joblib.Parallel(n_jobs, prefer=prefer, return_as="generator" if streams else "list")
    with Progress("Backtesting") as progress, contextlib.ExitStack() as cleanup:
        cleanup.callback(stop.set)
        for done, result in enumerate(parallel(task(*key) for key in keys)):
            progress((done + 1) / len(keys))
            yield keys[done], result


def compare(
    series: Data,
    methods: Iterable[str] | Mapping[str, Any] | None = None,
    *,
    regressor: str | None = None,
    lags: int = 1,
    window: int = 250,
    test: int = 60,
    horizon: int = 1,
    criterion: str = "auto",
    metric: str = "mape",
    level: float | None = None,
    n_jobs: int | None = None,
) -> Comparison:
    """Backtest forecasting methods against the last value, on a rolling origin.

    Each of the last ``test`` values is forecast from the ``window`` values that end ``horizon``
    steps before it and from nothing later: every method is tuned afresh each time.

    Parameters
    ----------
    series : series, DataFrame or mapping of names to series
        Each as for `Forecaster.fit`. One that cannot be used is reported, and the others go on.
    methods : list of str, or mapping of names to regressors, optional
        By default all named methods. ``"naive"``, the last value, is always there.
    regressor, lags
        As for `Forecaster`. The regressor is ``"returns"`` by default, or ``"differences"`` where
        another metric than MAPE is asked of values that are not all above zero.
    window, test, horizon : int
        The values that each fit sees, the number of forecasts, and the steps ahead.
    criterion : {"auto", "loo", "gcv", "aicc"}
        How the named methods are tuned. Regressors of your own keep theirs.
    metric : {"mape", "mae", "rmse", "mase"}
        What ``vs_naive`` and its test compare. All but MAPE take series with zeros.
    level : float, optional
        Also make intervals of this coverage, and report how often they held. It takes five fits a
        forecast, or with the regressor ``"time"`` a hundred.
    n_jobs : int, optional
        Workers; all cores by default. ``joblib.parallel_config`` chooses where they run. The
        result depends on neither.

    Examples
    --------
    >>> import planish
    >>> result = planish.compare(planish.datasets.load("wti"), ["loess", "knn-uniform"])
    >>> list(result.table.index), bool(result.table["vs_naive"].between(0.9, 1.1).all())
    (['naive', 'loess', 'knn-uniform'], True)
    """
    _options.choice("metric", metric, dict.fromkeys(METRICS))
    given = named_series(series)
    if regressor is None:
        has_signs = metric != "mape" and not all(map(_is_positive, given.values()))
        regressor = "differences" if has_signs else "returns"
    problem = Problem.checked(regressor, lags)
    protocol = Protocol(
        problem,
        _options.at_least("window", window, problem.fewest_values),
        _options.at_least("test", test, 1),
        _options.at_least("horizon", horizon, 1),
        metric,
        None if level is None else _options.level(level),
    )
    workers, estimators = _workers(n_jobs), _estimators(methods, criterion)
    left_out = {
        name: f"takes one predictor, and lags is {problem.lags}"
        for name, estimator in estimators.items()
        if problem.predictors > 1 and getattr(estimator, "_one_predictor_only", False)
    }
    estimators = {name: estimator for name, estimator in estimators.items() if name not in left_out}

    histories, unusable = {}, {}
    for name, one in given.items():
        try:
            histories[name] = _recent(one, protocol)
        except ValueError as error:
            unusable[name] = str(error)
    if not histories:
        reasons = [f"{name}: {reason}" for name, reason in unusable.items()]
        raise ValueError("; ".join(reasons[:3]) or "series must hold at least one series; got none")

    outcome = Outcome.start(list(given), histories, unusable, list(estimators), protocol)
    for key, result in _run(histories, estimators, protocol, workers):
        outcome.record(*key, *result)
    return Comparison(outcome, left_out)
