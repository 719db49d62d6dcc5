"""The parts of a seasonal decomposition."""

from typing import Any

import numpy as np
lazy import matplotlib.pyplot as plt

from planish import _input, _options
from planish._labels import Labelled, labelled
from planish.plot import _canvas
from planish.plot._protocols import Parts

_MOST_SERIES = 10


def _positions(ax: Any, series: Labelled) -> Any:
    rows = np.arange(len(series.values))
    try:
        x, (axis,) = _input.predictors("x", rows if series.index is None else series.index)
    except ValueError:
        return rows  # Labels that are neither numbers nor dates
    return _canvas.positions(ax, axis, x[:, 0])


def decomposition(parts: Parts, *, ax: Any = None) -> Any:
    """Draw a panel for y with its trend, for each season and for the remainder.

    Examples
    --------
    >>> import planish
    >>> panels = planish.plot.decomposition(planish.stl(planish.datasets.load("co2")))
    """
    observed = labelled(parts.observed, parts.dim)
    places = list(np.ndindex(observed.values.shape[1:]))
    if len(places) > _MOST_SERIES:
        raise _options.refusal("y", f"at most {_MOST_SERIES} series for a plot", len(places))
    seasons = {f"season of {period}": part for period, part in parts.seasonals.items()}
    shown = {"trend": parts.trend, **seasons, "remainder": parts.remainder}
    if ax is None:
        size = (8, 1 + 1.8 * len(shown))
        ax = plt.subplots(len(shown), sharex=True, figsize=size, layout="constrained")[1]
    if np.size(ax) != len(shown):
        raise _options.refusal("ax", f"{len(shown)} axes, one a panel", np.size(ax))

    def columns(part: Any) -> Any:
        values = np.asarray(labelled(part, parts.dim).values)
        return _input.numbers("y", values.reshape(len(values), -1))

    for panel, (name, part) in zip(np.ravel(ax), shown.items(), strict=True):
        x = _positions(_canvas.axes_or_new(panel), observed)
        order = np.argsort(x)
        if name == "trend":
            panel.plot(x[order], columns(parts.observed)[order], color=_canvas.DATA, lw=0.6)
        color = _canvas.CURVE if len(places) == 1 else None
        lines = panel.plot(
            x[order], columns(part)[order], color=color, lw=1.6 if name == "trend" else 0.7
        )
        if name == "trend" and len(places) > 1:
            legend = panel.legend(lines, [_canvas.entry(observed.name(place)) for place in places])
            _canvas.keep_literal(*legend.get_texts())
        title = getattr(parts.observed, "name", None) if name == "trend" else None
        _canvas.label(panel, "", name, str(title or ""))
    return ax
