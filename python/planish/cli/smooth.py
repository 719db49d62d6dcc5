"""`planish smooth`."""

import argparse
from typing import Any

import numpy as np
import pandas as pd

from planish import _options
from planish._methods import SMOOTH_METHODS
from planish._types import Floats
from planish.cli import grids, groups, output
from planish.cli.columns import is_text, read_columns
from planish.cli.parser import METHOD_OPTIONS, option_name
from planish.cli.streams import note
from planish.estimators.summary import describe_noise, smoothing_choices
from planish.terms import Smooth, Term

_OF_FIRST_TERM = ("shape", "period")
_USUAL_LEVEL = 0.95


def _method_name(arguments: argparse.Namespace) -> str:
    if arguments.method:
        return str(arguments.method)
    if all(getattr(arguments, name) is None for name in ("family", "quantile", *_OF_FIRST_TERM)):
        return "loess"
    return "additive" if len(arguments.x or ()) > 1 else "penalized-spline"


def _method_options(arguments: argparse.Namespace, method: str) -> dict[str, Any]:
    known = {
        *SMOOTH_METHODS[method].make().get_params(),
        *(_OF_FIRST_TERM if method == "additive" else ()),
    }
    given = {name: getattr(arguments, name) for name in METHOD_OPTIONS}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if name not in known:
            offered = ", ".join(option_name(other) for other in METHOD_OPTIONS if other in known)
            raise ValueError(
                f"{option_name(name)} does not apply to --method {method}, which takes {offered}"
            )
    searched = {} if "neighbors" in options else SMOOTH_METHODS[method].tuning
    return {**searched, **options, "n_jobs": arguments.jobs}


def _estimator(method: str, options: dict[str, Any], x: pd.DataFrame) -> Any:
    if method == "additive" and (
        first := {name: options.pop(name) for name in _OF_FIRST_TERM if name in options}
    ):
        others = map(Term, x.columns[1:])
        options["terms"] = [Smooth(x.columns[0], **first), *others]
    return SMOOTH_METHODS[method].make(**options)


def _level(arguments: argparse.Namespace) -> float | None:
    level: float | None = arguments.interval
    if level is None:
        return _USUAL_LEVEL if arguments.interval_kind else None
    return _options.level(level)


def _check_predictors(arguments: argparse.Namespace, method: str, count: int) -> None:
    if arguments.plot and count > 2 and method != "additive":
        raise ValueError(f"--plot needs one or two columns in --x; got {count}")
    if arguments.grid is not None:
        grids.check_size(arguments.grid, count)


def _slopes(model: Any, x: pd.DataFrame, level: float | None, kind: str) -> dict[str, Floats]:
    names = ["derivative"] if x.shape[1] == 1 else [f"derivative_{column}" for column in x.columns]
    if _is_additive(model):
        pairs = {
            name: model.derivative(x, j, True)
            for j, name in enumerate(names)
            if not is_text(x.iloc[:, j])
        }
    elif x.shape[1] == 1:
        pairs = {names[0]: model.derivative(x, return_std=True)}
    else:
        pairs = dict(
            zip(names, np.moveaxis(model.derivative(x, return_std=True), 2, 0), strict=True)
        )
    results = {}
    for name, (slope, error) in pairs.items():
        results[name], results[f"{name}_se"] = slope, error
    if level is not None and x.shape[1] == 1 and not _is_additive(model):
        ends = model.predict_interval(x, level, _kind_for_slope(kind), derivative=1)
        results["derivative_lower"], results["derivative_upper"] = ends
    return results


def _is_additive(model: Any) -> bool:
    return hasattr(model, "predict_terms")


def _results(
    model: Any, x: pd.DataFrame, level: float | None, kind: str, with_slope: bool
) -> dict[str, Floats]:
    results = {"fitted": model.predict(x)}
    if level is not None:
        results["lower"], results["upper"] = model.predict_interval(x, level, kind)
    if with_slope:
        results |= _slopes(model, x, level, kind)
    if results["fitted"].ndim == 1:
        return results
    return {
        f"{name}_{quantile:g}": values[:, k]
        for name, values in results.items()
        for k, quantile in enumerate(model.quantile)
    }


def _report(model: Any, method: str) -> None:
    if _is_additive(model) or hasattr(model._model, "summary"):
        for line in filter(None, model.summary().splitlines()):
            note(line)
        return
    choices = "; ".join(f"{name} {text}" for name, text in smoothing_choices(model).items())
    note(f"{method}: {choices}")
    if noise := describe_noise(model):
        note(f"noise: {noise}")


def _kind_for_slope(kind: str) -> str:
    return "confidence" if kind == "prediction" else kind


def _draw(model: Any, name: str, level: float | None, kind: str, with_slope: bool) -> None:
    if _is_additive(model):
        with output.drawing(name, len(model._fits.models[0].terms)) as axes:
            model.plot(level=level, ax=axes)
        return
    with output.drawing(name, 1 + with_slope) as axes:
        model.plot(level=level, kind=kind, ax=axes[0] if with_slope else axes)
        if with_slope:
            model.plot(level=level, kind=_kind_for_slope(kind), derivative=1, ax=axes[1])


def run(arguments: argparse.Namespace) -> None:
    """Smooth one column of a table."""
    destination = output.checked_destination(arguments)
    level, kind = _level(arguments), arguments.interval_kind or "confidence"
    method = _method_name(arguments)
    options = _method_options(arguments, method)
    if arguments.by or arguments.causal:
        groups.check_options(arguments, options)
    columns = read_columns(arguments.file, arguments, takes_text=method == "additive")
    table, (y, left_out) = columns.frame, columns.usable_y()
    x = table.iloc[:, :-1]
    note(columns.describe(left_out))
    _check_predictors(arguments, method, x.shape[1])
    model = _estimator(method, options, x)
    if arguments.by or arguments.causal:
        table, results = groups.smooth(model, columns, y, level, arguments)
        output.write_results(table, pd.DataFrame(results, table.index), destination)
        return
    model.fit(x, y)
    if arguments.grid is not None:
        table = x = grids.for_groups(x, np.zeros(len(x), int), arguments.grid)[0]
    results = _results(model, x, level, kind, arguments.derivative)
    _report(model, method)
    if arguments.plot:
        _draw(model, arguments.plot, level, kind, arguments.derivative and x.shape[1] == 1)
    output.write_results(table, pd.DataFrame(results, table.index), destination)
