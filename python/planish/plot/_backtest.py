"""The result of a backtest."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from planish import _input, _options
from planish._methods import NAIVE
from planish.plot import _canvas, _legend
from planish.plot._protocols import Backtest


def errors(comparison: Backtest, *, ax: Axes | None = None) -> Axes:
    """Draw each method's error as a bar, against that of the last value.

    Examples
    --------
    >>> import planish
    >>> ax = planish.plot.errors(planish.compare(planish.datasets.load("wti"), ["loess"]))
    """
    ax = _canvas.axes_or_new(ax)
    metric = comparison.metric
    table = comparison.table.sort_values(metric, ascending=False, na_position="first")
    naive = comparison.table[metric][NAIVE]
    # One method that has blown up should not flatten the others.
    lengths = table[metric].fillna(0).clip(upper=5 * naive or None)
    colours = [_canvas.ACCENT if name == NAIVE else _canvas.CURVE for name in table.index]
    bars = ax.barh(range(len(table)), lengths, color=colours, alpha=0.85)
    texts = [
        format(error, ".2f" if metric == "mape" else ".3g") * (not np.isnan(error))
        + f"  ({ratio:.2f} of naive)" * (name != NAIVE and not np.isnan(ratio))
        + f"  {failed} failed" * (failed > 0)
        for name, error, ratio, failed in table[[metric, "vs_naive", "failed"]].itertuples()
    ]
    ax.bar_label(bars, texts, padding=8, fontsize="small")
    ax.axvline(naive, color=_canvas.ACCENT, lw=1, ls="--")
    ax.margins(x=0.3, y=0.02)
    ax.set_yticks(range(len(table)), [str(name) for name in table.index])
    _canvas.keep_literal(*ax.get_yticklabels())
    _canvas.label(
        ax,
        "MAPE, %" if metric == "mape" else metric.upper(),
        "",
        comparison.heading,
        fontsize="medium",
    )
    return ax


def forecasts(
    comparison: Backtest,
    series: Hashable | None = None,
    methods: Iterable[str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw one series with its forecasts.

    Parameters
    ----------
    comparison : Comparison
        From `planish.compare`.
    series : name, optional
        By default the first.
    methods : iterable of str, optional
        By default the last value and the three best others.
    ax : matplotlib Axes, optional
        Where to draw.

    Examples
    --------
    >>> import planish
    >>> ax = planish.plot.forecasts(planish.compare(planish.datasets.load("wti"), ["loess"]))
    """
    names = list(comparison.forecasts["series"].unique())
    series = names[0] if series is None else series
    if series not in names:
        raise _options.refusal("series", f"one of {names[:10]}", series)
    rows = comparison.forecasts[[name == series for name in comparison.forecasts["series"]]]
    by_method = {str(name): part for name, part in rows.groupby("method")}
    if methods is None:
        methods = [NAIVE, *comparison.table[comparison.metric].drop(NAIVE).nsmallest(3).index]
    ax = _canvas.axes_or_new(ax)
    naive = by_method[NAIVE]
    dates = naive["date"].infer_objects()
    x, axes = _input.predictors(
        "date", range(len(dates)) if pd.api.types.is_string_dtype(dates) else dates
    )
    place = _canvas.positions(ax, axes[0], x[:, 0])
    ax.plot(place, naive["actual"], "o-", color="black", ms=3, lw=1.4, label="actual", zorder=3)
    for name in methods:
        style = ("--" if name == NAIVE else "-") if len(place) > 1 else "s"
        ax.plot(
            place,
            _options.choice("methods", name, by_method)["forecast"],
            style,
            lw=1.1,
            label=_canvas.entry(name),
        )
    _legend.add(ax)
    _canvas.label(ax, "", str(series))
    return ax
