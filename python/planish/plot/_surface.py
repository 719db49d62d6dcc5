"""A contour map of a fit to two predictors."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree

from planish._input import Axis
from planish._types import Array, Floats
from planish.plot import _canvas
from planish.plot._protocols import Fitted

_GRID = 80
_MOST_MARKERS = 1500
_TOO_FAR = 0.1  # Of the plot's side


def _far_from(rows: Floats) -> Array:
    """Tell the nodes of the grid that have no rows near them."""
    shares = (rows - rows.min(axis=0)) / np.where(np.ptp(rows, axis=0), np.ptp(rows, axis=0), 1)
    across, up = np.rint(shares * (_GRID - 1)).astype(int).T
    is_empty = np.ones((_GRID, _GRID), bool)
    is_empty[up, across] = False
    # The rows of a small design lie far apart, and the space between them is what it is about.
    nodes = np.argwhere(~is_empty)
    spacing = np.median(np.asarray(KDTree(nodes).query(nodes, 2)[0])[:, 1])
    return np.asarray(distance_transform_edt(is_empty)) > max(_TOO_FAR * _GRID, float(spacing))


def draw_surface(ax: Axes, model: Fitted) -> None:
    """Draw the surface near the rows. Elsewhere it is a guess, which would set the colours."""
    data = model.data_
    used = ~np.isnan(data.x.sum(axis=1) + data.y)
    rows = data.x[used if data.sample_weight is None else used & (data.sample_weight > 0)]
    draw_contours(
        ax,
        rows,
        data.axes,
        data.x_names,
        lambda points: model.predict(data.points(points)),
        data.y_name,
    )


def draw_contours(
    ax: Axes,
    rows: Floats,
    axes: Sequence[Axis],
    names: list[str],
    evaluate: Callable[[Floats], Floats],
    label: str,
) -> None:
    """Draw a function of two predictors near these rows."""
    if not np.ptp(rows, axis=0).all():
        constant = names[int(np.ptp(rows, axis=0).argmin())]
        raise ValueError(f"a surface needs two predictors that vary; {constant} is constant")
    edges = [np.linspace(column.min(), column.max(), _GRID) for column in rows.T]
    near = ~_far_from(rows)
    surface = np.full(near.shape, np.nan)
    surface[near] = evaluate(np.stack(np.meshgrid(*edges), axis=-1)[near])
    some = rows[:: max(1, len(rows) // _MOST_MARKERS)]
    across = _canvas.positions(ax, axes[0], np.concatenate([edges[0], some[:, 0]]))
    up = _canvas.positions(ax, axes[1], np.concatenate([edges[1], some[:, 1]]), "y")
    filled = ax.contourf(across[:_GRID], up[:_GRID], surface, levels=14, cmap="viridis")
    ax.plot(across[_GRID:], up[_GRID:], ".", color="white", ms=2.5, alpha=0.7)
    bar = ax.figure.colorbar(filled, ax=ax, label=label)
    _canvas.keep_literal(bar.ax.yaxis.label)
