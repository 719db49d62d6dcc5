"""Data with the fitted curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from planish._types import Floats
from planish.plot import _canvas, _legend
from planish.plot._protocols import Fitted
from planish.plot._surface import draw_surface

_OUTLIER_WEIGHT = 0.1
_MOST_OUTLIERS = 2000


def title(model: Fitted) -> str:
    """Name a model and its smoothing. A spline's lam means nothing to a reader, and its df does."""
    values = {"df": model.df_} if "lam" in model.smoothing_ else model.smoothing_
    return ", ".join([type(model).__name__, *(f"{name} {x:.4g}" for name, x in values.items())])


def curve_points(x: Floats, count: int = 1000) -> Floats:
    """Give points that are spread both evenly and like the data, so that no detail is skipped."""
    known = x[~np.isnan(x)]
    some = known[:: max(1, len(known) // (2 * count))]
    return np.union1d(np.linspace(known.min(), known.max(), count), some)


def only_predictor(model: Fitted) -> Floats:
    """Give the x of a model that must have one predictor."""
    x = model.data_.x
    if x.shape[1] != 1:
        raise ValueError(f"this plot needs one predictor; got {x.shape[1]}")
    return x[:, 0]


def draw_data(ax: Axes, model: Fitted, name: str | None = None, color: Any = None) -> None:
    """Draw the rows of a model with one predictor."""
    rows, y = _canvas.positions(ax, model.data_.axes[0], only_predictor(model)), model.data_.y
    _canvas.scatter(ax, rows, y, name, color)
    marked = np.flatnonzero(getattr(model, "robustness_weights_", np.ones(0)) < _OUTLIER_WEIGHT)
    if len(marked):
        size = 6 if len(marked) < _MOST_OUTLIERS else 1.5
        ax.plot(rows[marked], y[marked], "x", color=_canvas.ACCENT, ms=size, label="down-weighted")


def _near_the_data(values: Floats, model: Fitted) -> Floats:
    """Clip a curve or a band, which in a gap can be vast and would squeeze the data out of view."""
    low, high = np.nanmin(model.data_.y), np.nanmax(model.data_.y)
    margin = (high - low) / 2 or np.inf
    return values.clip(low - margin, high + margin)


def _draw_fan(ax: Axes, model: Any, place: Floats, curves: Floats, color: Any) -> Any:
    """Draw quantiles, with each opposite pair shaded and named, so the middle is darkest."""
    levels, curves = np.sort(model.quantile), np.sort(curves, axis=1).T
    color = _canvas.CURVE if color is None else color
    with _canvas.in_view(ax, place, _near_the_data(curves, model)):
        for k in range(len(levels) // 2):
            name = f"{100 * levels[k]:g} to {100 * levels[-1 - k]:g}%"
            shade = 0.15 + 0.08 * k
            ax.fill_between(
                place,
                curves[k],
                curves[-1 - k],
                color=color,
                alpha=shade,
                lw=0,
                zorder=2.5,
                label=name,
            )
            ax.plot(place, curves[[k, -1 - k]].T, color=color, lw=0.8, zorder=3)
        if len(levels) % 2:
            middle = len(levels) // 2
            ax.plot(
                place,
                curves[middle],
                color=color,
                lw=1.8,
                zorder=3,
                label=f"{100 * levels[middle]:g}%",
            )
    return color


def draw_line(ax: Axes, model: Fitted, **style: Any) -> Any:
    """Draw the curve of a model with one predictor, and give its colour."""
    points = curve_points(only_predictor(model))
    curve = model.predict(model.data_.points(points))
    place = _canvas.positions(ax, model.data_.axes[0], points)
    if curve.ndim > 1:
        return _draw_fan(ax, model, place, curve, style.get("color"))
    with _canvas.in_view(ax, place, _near_the_data(curve, model)):
        (line,) = ax.plot(place, curve, **{"lw": 1.8, "zorder": 3, **style})
    return line.get_color()


def _draw_band(
    ax: Axes, model: Fitted, level: float, kind: str, derivative: int, **style: Any
) -> None:
    data, points = model.data_, curve_points(only_predictor(model))
    place = _canvas.positions(ax, data.axes[0], points)
    ends = np.array(model.predict_interval(data.points(points), level, kind, derivative=derivative))
    with _canvas.in_view(ax, place, ends if derivative else _near_the_data(ends, model)):
        ax.fill_between(place, *ends, alpha=0.25, lw=0, zorder=2.5, **style)


def _has_band(model: Fitted) -> bool:
    if np.ndim(getattr(model, "quantile", 0)) > 0:
        return False  # The fan takes its place.
    if not np.isnan(model.sigma_):
        return True
    data = model.data_
    weights = 1 if data.sample_weight is None else data.sample_weight
    return model.errors == "auto" and bool(
        (~np.isnan(data.y + data.x[:, 0]) & (weights > 0)).sum() > 2
    )


def _draw_derivative(ax: Axes, model: Fitted, order: int, **style: Any) -> None:
    data, points = model.data_, curve_points(only_predictor(model))
    values = model.derivative(data.points(points), order)
    ax.plot(_canvas.positions(ax, data.axes[0], points), values, lw=1.8, zorder=3, **style)
    ax.axhline(0, color="0.6", lw=0.8)


def _name_of_y(model: Fitted, derivative: int) -> str:
    data = model.data_
    if not derivative:
        return data.y_name
    unit = data.x_names[0] if data.axes[0].kind == "numbers" else "day"
    return f"{data.y_name} per {unit}" + (f", derivative {derivative}" if derivative > 1 else "")


def fit(
    model: Fitted,
    *,
    level: float | None = 0.95,
    kind: str = "confidence",
    derivative: int = 0,
    color: Any = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the data, the curve and its band; for two predictors, a contour map.

    Parameters
    ----------
    model : fitted estimator
        Rows that a robust fit has down-weighted are marked.
    level : float or None
        The band's coverage, or None for no band.
    kind : {"confidence", "prediction", "simultaneous"}
        The kind of band.
    derivative : int
        The order of a derivative to draw in place of the curve and the data.
    color : Matplotlib colour, optional
        Of the curve, the band and the points.
    label : str, optional
        The curve's name, which is then its only entry in the legend.
    ax : matplotlib Axes, optional
        Where to draw. A title that it has stays.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> planish.plot.fit(planish.Loess(span=0.1).fit(co2.index, co2)).get_ylabel()
    'CO2'
    """
    data = model.data_
    if len(data.axes) > 2:
        raise ValueError(
            f"a plot of the fit needs one or two predictors; got {len(data.axes)}. "
            "planish.plot.residuals takes any number"
        )
    ax = _canvas.axes_or_new(ax)
    if len(data.axes) == 2 and not derivative:
        draw_surface(ax, model)
        _canvas.label(ax, data.x_names[0], data.x_names[1], title(model))
        return ax
    line_color = _canvas.CURVE if color is None else color
    entry = "fit" if label is None else _canvas.entry(label)
    if derivative:
        _draw_derivative(ax, model, derivative, color=line_color, label=entry)
    else:
        draw_data(ax, model, "data" if label is None else None, color)
        draw_line(ax, model, color=line_color, label=entry)
    if level is not None and _has_band(model):
        name = f"{100 * level:g}% {kind} band" if label is None else None
        _draw_band(ax, model, level, kind, derivative, color=line_color, label=name)
    _canvas.label(ax, data.x_names[0], _name_of_y(model, derivative), title(model))
    _legend.add(ax)
    return ax
