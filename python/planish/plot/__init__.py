"""Plots, on Matplotlib. Each function takes ``ax=`` and returns the axes that it drew on."""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ImportError("plots need Matplotlib, which the extra 'planish[plot]' installs")

from planish.plot._backtest import errors, forecasts
from planish.plot._decomposition import decomposition
from planish.plot._diagnostics import loss_curve, residuals, selection
from planish.plot._fit import fit
from planish.plot._side_by_side import fits, spans
from planish.plot._window import loess_window

__all__ = [
    "decomposition",
    "errors",
    "fit",
    "fits",
    "forecasts",
    "loess_window",
    "loss_curve",
    "residuals",
    "selection",
    "spans",
]
