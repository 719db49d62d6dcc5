"""How one LOESS value arises."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from planish import _input
from planish._types import Data
from planish.plot import _canvas, _legend
from planish.plot._fit import draw_data, draw_line, title

_MOST_MARKERS = 3000


def loess_window(model: Any, at: Data, *, ax: Axes | None = None) -> Axes:
    """Draw the window around a point, its weights, the local polynomial and the fitted value.

    Parameters
    ----------
    model : fitted Loess
        With one predictor.
    at : number or date
        The point.
    ax : matplotlib Axes, optional
        Where to draw.

    Examples
    --------
    >>> import numpy as np, planish
    >>> x = np.linspace(0, 10, 80)
    >>> model = planish.Loess(span=0.3, degree=1).fit(x, np.sin(x))
    >>> ax = planish.plot.loess_window(model, at=4)
    """
    if not hasattr(type(model), "window"):
        raise ValueError(f"model must be a fitted Loess; got {model!r}")
    data = model.data_
    h, weights = model.window(at)
    x, y, centre = data.x[:, 0], data.y, _input.queries("at", at, data.axes)[0, 0]
    offsets = np.linspace(-h, h, 201)
    ax = _canvas.axes_or_new(ax)
    window = _canvas.positions(ax, data.axes[0], centre + offsets)

    draw_data(ax, model)
    draw_line(ax, model, color=_canvas.DATA, lw=1, label="whole curve")
    ax.axvspan(window[0], window[-1], color=_canvas.CURVE, alpha=0.07, lw=0, label="window")
    inside = np.flatnonzero(weights > 0)
    inside = inside[:: len(inside) // _MOST_MARKERS + 1]
    sizes = 4 + weights[inside] * min(60, 4000 / max(len(inside), 1))
    rows = _canvas.positions(ax, data.axes[0], x[inside])
    ax.scatter(
        rows,
        y[inside],
        sizes,
        color=_canvas.CURVE,
        alpha=0.6,
        lw=0,
        label="rows, sized by weight",
        zorder=2.5,
    )

    value = model.predict(at)[0]
    local = np.full(len(offsets), value)
    for order in range(1, model.degree_ + 1):
        local += model.derivative(at, order)[0] * offsets**order / math.factorial(order)
    shape = ("mean", "line", "parabola", "cubic")[model.degree_]
    ax.plot(window, local, color=_canvas.ACCENT, lw=2, label=f"local {shape}", zorder=4)
    ax.plot(
        window[100],
        value,
        "o",
        color=_canvas.ACCENT,
        mec="white",
        ms=10,
        label="fitted value",
        zorder=5,
    )

    # The weight curve gets a strip of its own below the data.
    low, high = ax.dataLim.intervaly
    height = 0.2 * (high - low) or 1.0
    floor = low - 1.2 * height
    ax.fill_between(
        window,
        floor,
        floor + height * model.window(at, data.points(centre + offsets))[1],
        color=_canvas.CURVE,
        alpha=0.35,
        lw=0,
        label=f"{model.kernel} weight",
    )
    _canvas.label(ax, data.x_names[0], data.y_name, title(model))
    _legend.add(ax)
    return ax
