"""How a fit was chosen and trained, and what it leaves unexplained."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from planish import _options
from planish._lowess import lowess
from planish._types import Floats
from planish.plot import _canvas, _legend
from planish.plot._fit import curve_points
from planish.plot._protocols import Fitted

_SCORES = {
    "loo": "leave-one-out MSE",
    "gcv": "GCV",
    "aicc": "AICc",
    "reml": "REML score a row",
    "cp": "Mallows' Cp",
}


def selection(model: Fitted, *, ax: Axes | None = None) -> Axes:
    """Draw a search's scores, and the value that it chose.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> planish.plot.selection(planish.KernelRegression().fit(co2.index, co2)).get_xlabel()
    'bandwidth'
    """
    name, found = next(iter(model.smoothing_)), model.selection_
    if found is None:
        raise ValueError(f"this fit made no search; pass {name}='auto' or a list of candidates")
    ax = _canvas.axes_or_new(ax)
    shown = np.isfinite(found.scores) & np.isfinite(found.values) & (found.values > 0)
    values, scores, exact = found.values[shown], found.scores[shown], found.exact[shown]
    ax.set_xscale("log")
    # Scores explode toward interpolation, which would flatten the part that matters.
    room = (abs(found.best_score) if found.criterion in ("loo", "gcv") else 1.0) or np.inf
    with _canvas.in_view(ax, values, scores.clip(found.best_score - room, found.best_score + room)):
        ax.plot(values, scores, color=_canvas.CURVE, lw=1.2)
        ax.plot(values[exact], scores[exact], ".", color=_canvas.CURVE)
        if not exact.all():
            style: dict[str, Any] = {"color": _canvas.CURVE, "ms": 4, "mfc": "white"}
            ax.plot(values[~exact], scores[~exact], "o", label="from a subsample", **style)
    chosen = np.clip(found.best_value, values.min(), values.max()) if len(values) else 1
    ax.axvline(chosen, color=_canvas.ACCENT, ls="--", lw=1, label=f"chosen: {found.best_value:.4g}")
    _legend.add(ax, top_is_taken=bool((scores > found.best_score + room).any()))
    _canvas.label(ax, found.parameter, _SCORES[found.criterion], type(model).__name__)
    return ax


def _against(ax: Axes, x: Floats, errors: Floats) -> None:
    _canvas.scatter(ax, x, errors)
    ax.axhline(0, color="black", lw=0.6)
    points = curve_points(x, 200)
    ax.plot(
        points, lowess(x, errors, 0.3, robust_iterations=0, at=points), color=_canvas.ACCENT, lw=1.5
    )


def _against_fit(ax: Axes, model: Fitted, errors: Floats) -> None:
    _against(ax, model.fitted_, errors)
    _canvas.label(ax, "fitted", "residual", "Residuals against the fit")


def _against_x(ax: Axes, model: Fitted, errors: Floats) -> None:
    _against(ax, _canvas.positions(ax, model.data_.axes[0], model.data_.x[:, 0]), errors)
    _canvas.label(ax, model.data_.x_names[0], "residual", "Residuals against the predictor")


def _quantiles(ax: Axes, model: Fitted, errors: Floats) -> None:
    ordered = np.sort(errors[~np.isnan(errors)])
    normal = ndtri((np.arange(len(ordered)) + 0.5) / len(ordered))
    # Evenly spaced on the plot, so that every point of the tails is kept.
    some = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], 4000)))
    _canvas.scatter(ax, normal[some], ordered[some])
    low, high = np.quantile(ordered, [0.25, 0.75])
    ax.axline(
        (0, (low + high) / 2), slope=(high - low) / (2 * ndtri(0.75)), color=_canvas.ACCENT, lw=1
    )
    _canvas.label(ax, "normal quantile", "residual", "Residuals against a normal distribution")


def _autocorrelation(ax: Axes, model: Fitted, errors: Floats) -> None:
    series = errors[np.argsort(model.data_.x[:, 0], kind="stable")]
    series = series[~np.isnan(series)] - np.nanmean(series)
    lags = np.arange(1, min(41, len(series)))
    correlations = np.array([series[lag:] @ series[:-lag] for lag in lags]) / (series @ series or 1)
    bound = 1.96 / np.sqrt(len(series))
    ax.axhspan(-bound, bound, color=_canvas.CURVE, alpha=0.2, lw=0, label="95% if independent")
    ax.vlines(lags, 0, correlations, color=_canvas.CURVE, lw=2)
    _legend.add(ax)
    _canvas.label(
        ax,
        f"lag, in the order of {model.data_.x_names[0]}",
        "correlation",
        "Autocorrelation of the residuals",
    )


_RESIDUAL_PLOTS = {
    "fitted": _against_fit,
    "x": _against_x,
    "qq": _quantiles,
    "acf": _autocorrelation,
}


def residuals(model: Fitted, kind: str = "fitted", *, ax: Axes | None = None) -> Axes:
    """Draw a diagnostic of the residuals, each times the root of its sample weight.

    Parameters
    ----------
    model : fitted estimator
        With any number of predictors.
    kind : {"fitted", "x", "qq", "acf"}
        Against the fit or the first predictor, with their trend; against normal quantiles; or
        their autocorrelation, which ``errors="independent"`` and leave-one-out assume to be none.
    ax : matplotlib Axes, optional
        Where to draw.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> ax = planish.plot.residuals(planish.Loess().fit(co2.index, co2), "acf")
    """
    draw = _options.choice("kind", kind, _RESIDUAL_PLOTS)
    errors, weights = model.residuals_, model.data_.sample_weight
    if weights is not None:
        errors = np.where(weights > 0, errors * np.sqrt(weights), np.nan)
    ax = _canvas.axes_or_new(ax)
    draw(ax, model, errors)
    return ax


def loss_curve(model: Fitted, *, ax: Axes | None = None) -> Axes:
    """Draw the loss of an `RBFNetwork` at each step of its training.

    Examples
    --------
    >>> import planish
    >>> co2 = planish.datasets.load("co2")
    >>> ax = planish.plot.loss_curve(planish.RBFNetwork(10, solver="gradient").fit(co2.index, co2))
    """
    curve = getattr(model, "loss_curve_", ())
    if len(curve) < 2:
        raise ValueError(
            "model must be an RBFNetwork that was trained, with solver='gradient' or "
            f"train_units=True; got {model!r}"
        )
    ax = _canvas.axes_or_new(ax)
    ax.semilogy(curve, color=_canvas.CURVE)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _canvas.label(ax, "step", "loss", "Training")
    return ax
