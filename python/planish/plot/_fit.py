"""Data with the fitted curve or surface."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from planish._types import Floats
from planish.estimators.base import Smoother
from planish.plot import _canvas

_OUTLIER_WEIGHT = 0.1
_MOST_OUTLIERS = 2000


def curve_points(x: Floats, count: int = 1000) -> Floats:
    """Give points that are spread both evenly and like the data, so that no detail is skipped."""
    known = x[~np.isnan(x)]
    some = known[:: max(1, len(known) // (2 * count))]
    return np.union1d(np.linspace(known.min(), known.max(), count), some)


def draw_data(ax: Axes, model: Smoother[Any], name: str | None = "data") -> None:
    """Draw the rows of a model with one predictor."""
    if model._model.x.shape[1] != 1:
        raise ValueError(f"this plot needs one predictor; got {model.n_features_in_}")
    rows = _canvas.positions(ax, model._axes[0], model._model.x[:, 0])
    _canvas.scatter(ax, rows, model._model.y, name)
    _mark_outliers(ax, model, rows, model._model.y)


def draw_line(ax: Axes, model: Smoother[Any], **style: Any) -> None:
    """Draw the curve of a model with one predictor."""
    points = curve_points(model._model.x[:, 0])
    curve = model._model.predict(points[:, None], model._threads)
    ax.plot(
        _canvas.positions(ax, model._axes[0], points), curve, **{"lw": 1.8, "zorder": 3, **style}
    )


def _mark_outliers(ax: Axes, model: Smoother[Any], x: Floats, y: Floats) -> None:
    if not getattr(model, "robust_iterations", 0):
        return
    weights = model._model.robustness_weights()
    marked = np.flatnonzero(weights < _OUTLIER_WEIGHT)
    if len(marked):
        size = 6 if len(marked) < _MOST_OUTLIERS else 1.5
        ax.plot(x[marked], y[marked], "x", color=_canvas.ACCENT, ms=size, label="down-weighted")


def _draw_curve(ax: Axes, model: Smoother[Any], level: float | None, kind: str) -> None:
    draw_data(ax, model)
    draw_line(ax, model, color=_canvas.CURVE, label="fit")
    if level is not None and not np.isnan(model.sigma_):
        y, points = model._model.y, curve_points(model._model.x[:, 0])
        place = _canvas.positions(ax, model._axes[0], points)
        lower, upper = model._band(points[:, None], level, kind)
        name = f"{100 * level:g}% {kind} band"
        ax.fill_between(
            place, lower, upper, color=_canvas.CURVE, alpha=0.25, lw=0, label=name, zorder=2.5
        )
        # In a gap a band can be vast, and should not squeeze the data out of view.
        low, high = np.nanmin(y), np.nanmax(y)
        if low < high:
            bottom, top = ax.get_ylim()
            ax.set_ylim(max(bottom, low - (high - low) / 2), min(top, high + (high - low) / 2))
    _canvas.legend(ax)
    _canvas.label(ax, model._x_names[0], model._y_name, model._title())


def _draw_surface(ax: Axes, model: Smoother[Any]) -> None:
    x = model._model.x
    edges = [np.linspace(np.nanmin(column), np.nanmax(column), 60) for column in x.T]
    grid = np.stack(np.meshgrid(*edges), axis=-1)
    surface = model._model.predict(grid.reshape(-1, 2), model._threads).reshape(grid.shape[:2])
    across = _canvas.positions(ax, model._axes[0], np.concatenate([edges[0], x[:, 0]]))
    up = _canvas.positions(ax, model._axes[1], np.concatenate([edges[1], x[:, 1]]), "y")
    count = len(edges[0])
    filled = ax.contourf(across[:count], up[:count], surface, levels=14, cmap="viridis")
    some = slice(count, None, max(1, len(x) // 1500))
    ax.plot(across[some], up[some], ".", color="white", ms=2, alpha=0.6)
    bar = ax.figure.colorbar(filled, ax=ax, label=model._y_name)
    _canvas.keep_literal(bar.ax.yaxis.label)
    _canvas.label(ax, model._x_names[0], model._x_names[1], model._title())


def fit(
    model: Smoother[Any],
    *,
    level: float | None = 0.95,
    kind: str = "confidence",
    ax: Axes | None = None,
) -> Axes:
    """Draw the data, the curve and its band; for two predictors, a contour map.

    Parameters
    ----------
    model : fitted estimator
        Rows that a robust fit has down-weighted are marked.
    level : float or None
        The band's coverage, or None for no band.
    kind : {"confidence", "prediction"}
        The kind of band.
    ax : matplotlib Axes, optional
        Where to draw.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> planish.plot.fit(planish.Loess(span=0.1).fit(co2.index, co2)).get_ylabel()
    'CO2'
    """
    predictors = model._model.x.shape[1]
    if predictors > 2:
        raise ValueError(
            f"a plot of the fit needs one or two predictors; got {predictors}. "
            "planish.plot.residuals takes any number"
        )
    ax = _canvas.axes_or_new(ax)
    if predictors == 1:
        _draw_curve(ax, model, level, kind)
    else:
        _draw_surface(ax, model)
    return ax
