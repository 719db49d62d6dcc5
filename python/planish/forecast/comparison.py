"""The result of a backtest."""

import html
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from planish import _options
from planish._methods import NAIVE
from planish._types import Floats
from planish.forecast.outcome import Outcome
from planish.metrics import _test_differences
lazy from planish import plot

_MOST_NOTES = 8
_FORMATS = {
    "mape": "{:.3f}",
    "mae": "{:.4g}",
    "rmse": "{:.4g}",
    "mase": "{:.3f}",
    "vs_naive": "{:.3f}",
    "p_value": "{:.3f}",
    "coverage": "{:.3f}",
    "failed": "{:d}",
}


def _labels(names: Any) -> pd.Index[Any]:
    labels: pd.Index[Any] = pd.Index(list(names), tupleize_cols=False)
    return labels


def _scores(outcome: Outcome, forecasts: Floats, days: Any) -> dict[str, float]:
    metric, horizon = outcome.protocol.metric, outcome.protocol.horizon
    means = {
        name: outcome.scores(forecasts, name).mean() for name in ("mape", "mae", "rmse", metric)
    }
    if (outcome.actual == 0).any():
        means["mape"] = np.nan
    # Naive is judged on the same forecasts, so that a failure on a hard day is no advantage.
    naive = np.where(np.isnan(forecasts), np.nan, outcome.forecasts[0])
    ours, theirs = means[metric], outcome.scores(naive, metric).mean()
    with np.errstate(over="ignore", invalid="ignore"):
        gains = outcome.losses(forecasts, metric) - outcome.losses(naive, metric)
        # Series that move together are not independent evidence, so each date counts once.
        differences = pd.Series(gains.ravel()).groupby(days).mean().dropna().to_numpy()
        return {
            **means,
            "vs_naive": ours / theirs if theirs else 1.0 if ours == 0 else np.inf,
            "p_value": _test_differences(differences.astype(float), horizon).p_value
            if len(differences) > horizon
            else np.nan,
        }


class Comparison:
    """The result of `planish.compare`.

    Attributes
    ----------
    table : DataFrame
        A row a method. ``mape``, ``mae`` and ``rmse`` are means over the series. ``vs_naive`` is
        the metric over that of the last value, on the same forecasts. ``p_value`` is the
        Diebold-Mariano test of that difference. ``failed`` counts the forecasts that are missing.
        With a level, ``coverage`` is the share of the intervals that held.
    metric : str
        As given. MASE gets a column in the table too.
    scores, mape : DataFrame
        The metric, and the MAPE, with a row a method and a column a series.
    forecasts : DataFrame
        ``series``, ``method``, ``date``, ``actual`` and ``forecast``, which is NaN if it failed;
        with a level, also ``lower`` and ``upper``.
    failures : DataFrame
        ``series``, ``method``, ``reason`` and ``count``.
    left_out : dict
        The methods that cannot take the lags, with the reason.

    Examples
    --------
    >>> import planish
    >>> planish.compare(planish.datasets.load("wti"), ["kernel-gaussian"], test=30)
    30 forecasts of 1 series, 1 step ahead, each from 250 values (returns, 1 lag)
    ...
    No method beats the last value at the 5% level...
    """

    def __init__(self, outcome: Outcome, left_out: dict[str, str]) -> None:
        self._protocol, self.left_out = outcome.protocol, left_out
        methods, usable = pd.Index(list(outcome.methods), name="method"), _labels(outcome.usable)
        test = outcome.protocol.test
        self.failures = pd.DataFrame(
            [(*key, count) for key, count in outcome.failures.items()],
            columns=["series", "method", "reason", "count"],
        )
        self.metric = outcome.protocol.metric
        self.mape, self.scores = (
            pd.DataFrame([outcome.scores(part, metric) for part in outcome.forecasts], methods)
            .set_axis(usable, axis=1)
            .reindex(columns=_labels(outcome.names))
            for metric in ("mape", self.metric)
        )
        self.forecasts = pd.DataFrame(
            {
                "series": np.tile(usable.repeat(test), len(methods)),
                "method": methods.repeat(outcome.actual.size),
                "date": outcome.dates[np.tile(np.arange(outcome.actual.size), len(methods))],
                "actual": np.tile(outcome.actual.ravel(), len(methods)),
                "forecast": outcome.forecasts.ravel(),
            }
        )
        dated = isinstance(outcome.dates, pd.DatetimeIndex | pd.PeriodIndex)
        days = outcome.dates if dated else np.tile(np.arange(test), len(usable))
        self.table = pd.DataFrame(
            [_scores(outcome, part, days) for part in outcome.forecasts], methods
        )
        self.table.loc[NAIVE, ["vs_naive", "p_value"]] = [1.0, np.nan]
        if outcome.protocol.level is not None:
            self.forecasts[["lower", "upper"]] = outcome.ends.reshape(-1, 2)
            made = self.forecasts.dropna(subset="lower")
            held = made["actual"].between(made["lower"], made["upper"])
            self.table["coverage"] = held.groupby(made["method"], sort=False).mean()
        failed = self.failures.groupby("method")["count"].sum()
        self.table["failed"] = failed.reindex(methods, fill_value=0).astype(int)

    def plot(self, kind: str = "errors", *, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the ``"errors"`` or the ``"forecasts"``, as the `planish.plot` of that name does.

        Examples
        --------
        >>> import planish
        >>> planish.compare(planish.datasets.load("wti"), ["knn-uniform"]).plot().get_xlabel()
        'MAPE, %'
        """
        kinds: dict[str, Any] = {"errors": plot.errors, "forecasts": plot.forecasts}
        drawn: Axes = _options.choice("kind", kind, kinds)(self, ax=ax, **options)
        return drawn

    @property
    def heading(self) -> str:
        """What was forecast, and from what.

        Examples
        --------
        >>> import planish
        >>> planish.compare(planish.datasets.load("wti"), ["knn-uniform"]).heading
        '60 forecasts of 1 series, 1 step ahead, each from 250 values (returns, 1 lag)'
        """
        problem, window, test, horizon, *_ = self._protocol
        lags = (
            "" if problem.regressor == "time" else f", {problem.lags} lag{'s' * (problem.lags > 1)}"
        )
        return (
            f"{test} forecasts of {self.mape.shape[1]} series, {horizon} step{'s' * (horizon > 1)} "
            f"ahead, each from {window} values ({problem.regressor}{lags})"
        )

    def _notes(self) -> list[str]:
        tested = self.table["p_value"].count()
        better = self.table.query("vs_naive < 1 and p_value < 0.05")
        if len(better):
            notes = [
                f"Better than the last value at the 5% level: {', '.join(map(str, better.index))}."
            ]
            if tested > 1 and better["p_value"].min() * tested >= 0.05:
                notes[0] += f" Among {tested} methods, chance alone could give that."
        else:
            notes = ["No method beats the last value at the 5% level."] if tested else []
        notes += [f"Left out: {name} {reason}." for name, reason in self.left_out.items()]
        causes = self.failures.groupby(["series", "reason"], sort=False)
        for (name, reason), rows in list(causes)[:_MOST_NOTES]:
            who = (
                "all methods"
                if len(rows) == len(self.table)
                else ", ".join(map(str, rows["method"]))
            )
            notes.append(f"Failed: {rows['count'].sum()} forecasts of {name} by {who}: {reason}")
        if causes.ngroups > _MOST_NOTES:
            notes.append(f"{causes.ngroups - _MOST_NOTES} more causes of failure are not shown.")
        return notes

    def _cells(self) -> pd.DataFrame:
        text = {
            name: self.table[name].map(layout.format)
            for name, layout in _FORMATS.items()
            if name in self.table
        }
        return pd.DataFrame(text).replace("nan", "").rename_axis(None)

    def __repr__(self) -> str:
        return "\n".join([self.heading, "", self._cells().to_string(), "", *self._notes()]).rstrip()

    def _repr_html_(self) -> str:
        heading, *notes = (f"<p>{html.escape(line)}</p>" for line in [self.heading, *self._notes()])
        return "".join([heading, self._cells().to_html(), *notes])
