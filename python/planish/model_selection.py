"""Cross-validation of any regressor, by any splitter and any metric."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    ParameterGrid,
    check_cv,
)

from planish import _containers, _input, _options, metrics
from planish._progress import Progress
from planish._types import Data, Floats
from planish.additive.base import Additive
from planish.estimators.base import Smoother

__all__ = ["CrossValidation", "GapSplit", "GridSelection", "cross_validate", "select"]

_Rows = np.ndarray[Any, np.dtype[np.intp]]
Metric = Callable[[Floats, Floats], SupportsFloat]

_METRICS: dict[str, Metric] = {
    "mse": lambda actual, predicted: np.mean((actual - predicted) ** 2),
    "rmse": lambda actual, predicted: np.sqrt(np.mean((actual - predicted) ** 2)),
    "mae": lambda actual, predicted: np.mean(np.abs(actual - predicted)),
    "mape": metrics.mape,
}


def _splitter(cv: Any, groups: Data) -> Any:
    """Make a splitter of "loo" or a number of folds. Given groups, it keeps each one together."""
    if isinstance(cv, str):
        if cv != "loo":
            raise _options.refusal("cv", "'loo', a number of folds or a splitter", cv)
        return LeaveOneOut() if groups is None else LeaveOneGroupOut()
    if groups is not None and (cv is None or isinstance(cv, int | np.integer)):
        return GroupKFold() if cv is None else GroupKFold(cv)
    return check_cv(cv)


class GapSplit(BaseCrossValidator):  # type: ignore[misc]
    """Another splitter's folds, without the training rows that are near the held-out ones.

    In an autocorrelated series a row's neighbours give its error away, so plain leave-one-out
    smooths too little. The rows must be in time order.

    Parameters
    ----------
    cv : "loo", int or splitter
        Chooses the rows to hold out. A number gives that many contiguous folds.
    gap : int
        Rows to leave out on each side.

    Examples
    --------
    >>> from planish.model_selection import GapSplit
    >>> list(GapSplit("loo", gap=2).split(range(9)))[4]
    (array([0, 1, 7, 8]), array([4]))
    """

    # With metadata routing on, scikit-learn passes groups only to a splitter that asks for them.
    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, cv: Any = "loo", *, gap: int) -> None:
        self.cv = cv
        self.gap = gap

    def split(self, X: Data, y: Data = None, groups: Data = None) -> Iterator[tuple[_Rows, _Rows]]:
        """Yield the rows to train on and the rows to hold out.

        Examples
        --------
        >>> from planish.model_selection import GapSplit
        >>> next(GapSplit(3, gap=1).split(range(6)))
        (array([3, 4, 5]), array([0, 1]))
        """
        gap = _options.at_least("gap", self.gap, 0)
        for train, test in _splitter(self.cv, groups).split(X, y, groups):
            held = np.sort(test)
            near = np.searchsorted(held, train - gap) < np.searchsorted(held, train + gap, "right")
            if near.all():
                raise _options.refusal("gap", "small enough to leave rows to train on", gap)
            yield train[~near], test

    def get_n_splits(self, X: Data = None, y: Data = None, groups: Data = None) -> int:
        """Give the number of folds.

        Examples
        --------
        >>> from planish.model_selection import GapSplit
        >>> GapSplit(gap=1).get_n_splits(range(6))
        6
        """
        return int(_splitter(self.cv, groups).get_n_splits(X, y, groups))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The result of `cross_validate`.

    Attributes
    ----------
    score : float
        The metric over all held-out predictions together.
    predictions : ndarray
        One a row: NaN if it was never held out, and the mean if it was several times.

    Examples
    --------
    >>> import planish
    >>> model = planish.KNNRegression(2)
    >>> planish.model_selection.cross_validate(model, [0, 1, 2], [0, 4, 8]).predictions
    array([6., 4., 2.])
    """

    score: float
    predictions: Floats


def _take(X: Data, rows: _Rows) -> Data:
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return X.take(rows) if hasattr(X, "column_names") else X[rows]  # An Arrow table, or an array


def _held_out(estimator: Any, X: Data, y: Floats, cv: Any, groups: Data) -> tuple[_Rows, Floats]:
    """Give the rows that were held out, and their predictions."""
    if isinstance(cv, str) and cv == "loo" and groups is None and isinstance(estimator, Smoother):
        return np.arange(len(y)), y - clone(estimator).fit(X, y).loo_residuals_
    rows, predictions = [], []
    splitter = _splitter(cv, groups)
    with Progress("Cross-validating") as progress:
        folds = splitter.get_n_splits(X, y, groups)
        for fold in splitter.split(X, y, groups):
            train, test = (np.arange(len(y))[part] for part in fold)
            known = train[~np.isnan(y[train])]
            model = clone(estimator).fit(_take(X, known), y[known])
            rows.append(test)
            predictions.append(np.ravel(model.predict(_take(X, test))))
            progress(len(rows) / folds)
    return np.concatenate(rows), np.concatenate(predictions)


def _indexable(estimator: Any, X: Data) -> Data:
    rows = X if hasattr(X, "shape") else np.asarray(X)
    needs_columns = len(rows.shape) == 1 and not isinstance(estimator, Smoother)
    return np.asarray(rows)[:, None] if needs_columns else rows


def _metric(metric: str | Metric) -> Metric:
    return metric if callable(metric) else _options.choice("metric", metric, _METRICS)


def cross_validate(
    estimator: Any,
    X: Data,
    y: Data,
    cv: Any = "loo",
    metric: str | Metric = "mse",
    *,
    groups: Data = None,
) -> CrossValidation:
    """Score a regressor on rows that it was not fitted to.

    Parameters
    ----------
    estimator : scikit-learn regressor
        It is cloned, and never changed.
    X, y : array-like
        Rows with a missing y are neither fitted nor scored.
    cv : "loo", int or splitter
        ``"loo"`` takes one fit for a planish estimator, and so keeps the smoothing that all rows
        chose; scikit-learn's ``LeaveOneOut()`` chooses it afresh for each row. A number gives that
        many contiguous folds; for sorted x, pass ``KFold(shuffle=True)``.
    metric : {"mse", "rmse", "mae", "mape"} or callable
        A callable takes the actual and the predicted values. Lower is better.
    groups : array-like, optional
        A label a row. ``"loo"`` then leaves out one group at a time, and a number of folds keeps
        each group in one fold. A splitter gets them as they are.

    Examples
    --------
    >>> import planish
    >>> model = planish.KNNRegression(2)
    >>> planish.model_selection.cross_validate(model, [0, 1, 2], [0, 4, 8], metric="mae").score
    4.0
    """
    _containers.check_alignment(X=X, y=y, groups=groups)
    measure, actual, X = _metric(metric), _input.vector("y", y), _indexable(estimator, X)
    if X.shape[0] != len(actual):
        raise ValueError(f"X and y must have the same length; got {X.shape[0]} and {len(actual)}")
    rows, predicted = _held_out(estimator, X, actual, cv, groups)
    scored = ~np.isnan(actual[rows])
    if isinstance(estimator, Smoother | Additive):
        scored &= ~np.isnan(predicted)  # A missing x
    times = np.bincount(rows, minlength=len(actual))
    means = np.bincount(rows, predicted, len(actual)) / np.where(times > 0, times, np.nan)
    return CrossValidation(float(measure(actual[rows][scored], predicted[scored])), means)


@dataclass(frozen=True, eq=False)
class GridSelection:
    """The result of `select`.

    Attributes
    ----------
    best_estimator : regressor
        With the best parameters, fitted to all rows.
    best_params : dict
        Those parameters.
    best_score : float
        Their score.
    table : DataFrame
        A row a candidate: its parameters, its ``score``, and the ``error`` that refused it, if any.

    Examples
    --------
    >>> import planish
    >>> from planish.model_selection import select
    >>> found = select(planish.KNNRegression(), range(9), range(9), {"k": [2, 8]})
    >>> list(found.table)
    ['k', 'score', 'error']
    """

    best_estimator: Any
    best_params: dict[str, Any]
    best_score: float
    table: pd.DataFrame


def select(
    estimator: Any,
    X: Data,
    y: Data,
    grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    cv: Any = "loo",
    metric: str | Metric = "mse",
    *,
    groups: Data = None,
) -> GridSelection:
    """Choose a regressor's parameters by `cross_validate`, whose arguments it shares.

    ``grid`` maps each parameter to its candidates, as for scikit-learn's ``GridSearchCV``. A
    candidate that raises `ValueError` is kept in the table with its message.

    Examples
    --------
    >>> import numpy as np, planish
    >>> from sklearn.model_selection import TimeSeriesSplit
    >>> price = planish.datasets.load("wti").dropna().to_numpy()[:300]
    >>> planish.model_selection.select(
    ...     planish.RBFNetwork(10), price[:-1], price[1:], {"spread": [0.1, 10]},
    ...     cv=TimeSeriesSplit(20, test_size=1), metric="mape",
    ... ).best_params
    {'spread': 10}
    """
    _containers.check_alignment(X=X, y=y, groups=groups)
    measure, candidates = _metric(metric), list(ParameterGrid(grid))
    actual, X = _input.vector("y", y), _indexable(estimator, X)
    if not candidates:
        raise ValueError("grid must hold at least one candidate; got none")
    if not isinstance(cv, str) or groups is not None:
        cv = list(
            _splitter(cv, groups).split(X, actual, groups)
        )  # The same folds for every candidate
    rows = []
    for params in candidates:
        model = clone(estimator).set_params(**params)
        try:
            score = cross_validate(model, X, actual, cv, measure).score
            rows.append({**params, "score": score, "error": ""})
        except ValueError as error:
            rows.append({**params, "score": np.nan, "error": str(error)})
    table = pd.DataFrame(rows)
    if table["score"].isna().all():
        raise ValueError(
            f"no candidate could be scored: {rows[0]['error'] or 'the metric gave NaN'}"
        )
    best = int(np.nanargmin(table["score"]))
    known = np.arange(len(actual))
    if not isinstance(estimator, Smoother):
        known = known[~np.isnan(actual)]
    fitted = clone(estimator).set_params(**candidates[best]).fit(_take(X, known), actual[known])
    return GridSelection(fitted, candidates[best], float(table["score"].iloc[best]), table)
