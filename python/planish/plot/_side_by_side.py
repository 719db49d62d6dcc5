"""One series under several smoothers."""

from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.axes import Axes

from planish._types import Data
from planish.estimators.base import Smoother
from planish.estimators.loess import Loess
from planish.plot import _canvas
from planish.plot._fit import draw_data, draw_line


def fits(
    models: Iterable[Smoother[Any]] | Mapping[str, Smoother[Any]], *, ax: Axes | None = None
) -> Axes:
    """Draw several fits of one series over its data.

    Parameters
    ----------
    models : iterable or mapping of fitted estimators
        With one predictor. A mapping's keys are the names in the legend.
    ax : matplotlib Axes, optional
        Where to draw.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> models = [planish.Loess(), planish.PenalizedSpline()]
    >>> ax = planish.plot.fits([model.fit(co2.index, co2) for model in models])
    """
    named = list(
        models.items() if isinstance(models, Mapping) else ((m._title(), m) for m in models)
    )
    if not named:
        raise ValueError("models must hold at least one fitted estimator; got none")
    ax = _canvas.axes_or_new(ax)
    first = named[0][1]
    draw_data(ax, first, None)
    for name, model in named:
        draw_line(ax, model, label=_canvas.entry(name))
    _canvas.legend(ax)
    _canvas.label(ax, first._x_names[0], first._y_name)
    return ax


def spans(
    x: Data,
    y: Data,
    spans: Iterable[float] = (0.05, 0.2, 0.75),
    *,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw LOESS at several spans, since no one span is right.

    Parameters
    ----------
    x, y : array-like
        The series.
    spans : iterable of float
        One curve for each.
    ax : matplotlib Axes, optional
        Where to draw.
    **options
        Further parameters of `planish.Loess`.

    Examples
    --------
    >>> import planish
    >>> wti = planish.datasets.load("wti")
    >>> ax = planish.plot.spans(wti.index, wti, [0.02, 0.3], degree=1)
    """
    return fits({f"span {span:g}": Loess(span, **options).fit(x, y) for span in spans}, ax=ax)
