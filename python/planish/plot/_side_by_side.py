"""Several fits in one plot."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import planish
from planish._types import Data
from planish.plot import _canvas, _legend
from planish.plot._fit import draw_data, draw_line, title
from planish.plot._protocols import Fitted


def _have_the_same_rows(first: Fitted, second: Fitted) -> bool:
    ours, theirs = first.data_, second.data_
    return (
        ours.axes == theirs.axes
        and np.array_equal(ours.x, theirs.x, equal_nan=True)
        and np.array_equal(ours.y, theirs.y, equal_nan=True)
    )


def fits(models: Iterable[Fitted] | Mapping[str, Fitted], *, ax: Axes | None = None) -> Axes:
    """Draw several fits over their data. Fits to different data have their points in their colour.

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
    named = list(models.items() if isinstance(models, Mapping) else ((title(m), m) for m in models))
    if not named:
        raise ValueError("models must hold at least one fitted estimator; got none")
    first = named[0][1]
    if len(kinds := {model.data_.axes[0].kind for _, model in named}) > 1:
        raise ValueError(f"models must have one kind of x; got {' and '.join(sorted(kinds))}")
    ax = _canvas.axes_or_new(ax)
    share_data = all(_have_the_same_rows(first, model) for _, model in named)
    if share_data:
        draw_data(ax, first)
    # Two fits may have one title, and the legend shows each label once.
    counts = Counter(str(name) for name, _ in named)
    for place, (name, model) in enumerate(named, 1):
        label = _canvas.entry(name if counts[str(name)] == 1 else f"{name} ({place})")
        color = draw_line(ax, model, label=label)
        if not share_data:
            draw_data(ax, model, color=color)
    y_names = dict.fromkeys(model.data_.y_name for _, model in named)
    _canvas.label(ax, first.data_.x_names[0], ", ".join(y_names) if len(y_names) <= 3 else "y")
    _legend.add(ax)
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
    return fits(
        {f"span {span:g}": planish.Loess(span, **options).fit(x, y) for span in spans}, ax=ax
    )
