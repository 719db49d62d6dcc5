"""`planish smooth`."""

import argparse
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from planish._methods import SMOOTH_METHODS
from planish._types import Floats
from planish.cli import groups, output
from planish.cli.columns import Columns, read_columns
from planish.cli.parser import METHOD_OPTIONS, option_name
from planish.cli.streams import note
from planish.estimators.summary import describe_noise, smoothing_choices
from planish.terms import Factor, Smooth

_OF_FIRST_TERM = ("shape", "period")
_USUAL_LEVEL = 0.95
_MOST_POINTS = 10_000_000
_HOUR = pd.Timedelta(hours=1)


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
    if "span" in known and "neighbors" not in options:
        options.setdefault("span", "auto")
    return {**options, "n_jobs": arguments.jobs}


def _estimator(method: str, options: dict[str, Any], x: pd.DataFrame) -> Any:
    if method == "additive" and (
        first := {name: options.pop(name) for name in _OF_FIRST_TERM if name in options}
    ):
        others = [(Factor if _is_text(x[name]) else Smooth)(name) for name in x.columns[1:]]
        options["terms"] = [Smooth(x.columns[0], **first), *others]
    return SMOOTH_METHODS[method].make(**options)


def _is_text(column: pd.Series[Any]) -> bool:
    return column.dtype.kind in "OU"


def _level(arguments: argparse.Namespace) -> float | None:
    level: float | None = arguments.interval
    if level is not None and not 0 < level < 1:
        raise ValueError(f"--interval must be between 0 and 1, such as 0.95; got {level:g}")
    return _USUAL_LEVEL if level is None and arguments.interval_kind else level


def _check_predictors(arguments: argparse.Namespace, method: str, count: int) -> None:
    if arguments.plot and count > 2 and method != "additive":
        raise ValueError(f"--plot needs one or two columns in --x; got {count}")
    if arguments.grid is not None and not 2 <= arguments.grid <= _MOST_POINTS ** (1 / count):
        raise ValueError(
            f"--grid must be at least 2, and give at most {_MOST_POINTS:,} points; got "
            f"{arguments.grid} for each of {count} column(s) in --x"
        )


def _grid(x: pd.DataFrame, count: int) -> pd.DataFrame:
    """Give all combinations of so many even steps along each column."""
    steps: list[Any] = []
    for _, column in x.items():
        if _is_text(column):
            steps.append(column.dropna().unique())
            continue
        low, high = column.min(), column.max()
        if isinstance(low, pd.Timestamp):
            dates = pd.date_range(low, high, count, unit="ns" if high - low < _HOUR else "us")
            steps.append(dates.round("s") if (high - low) / count > _HOUR else dates)
        else:
            steps.append(low + np.linspace(0, 1, count) * (high - low))
    return pd.MultiIndex.from_product(steps, names=list(x.columns)).to_frame(index=False)


def _slopes(model: Any, x: pd.DataFrame, level: float | None, kind: str) -> dict[str, Floats]:
    names = ["derivative"] if x.shape[1] == 1 else [f"derivative_{column}" for column in x.columns]
    if _is_additive(model):
        pairs = {
            name: model.derivative(x, j, True)
            for j, name in enumerate(names)
            if not _is_text(x.iloc[:, j])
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


def _by_groups(
    model: Any,
    columns: Columns,
    y: pd.Series[Any],
    level: float | None,
    arguments: argparse.Namespace,
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    x, options = columns.frame.iloc[:, :-1], {"level": level, "causal": arguments.causal}
    if arguments.plot or arguments.grid is None:
        results = groups.at_rows(model, x, y, columns.keys, **options)
    if arguments.plot:
        groups.draw(arguments.plot, x, y, columns.keys, results)
    if arguments.grid is None:
        return pd.concat([columns.keys, columns.frame], axis=1), results
    return groups.on_grids(
        model, x, y, columns.keys, partial(_grid, count=arguments.grid), **options
    )


def run(arguments: argparse.Namespace) -> None:
    """Smooth one column of a table."""
    destination = output.checked_destination(arguments)
    level, kind = _level(arguments), arguments.interval_kind or "confidence"
    method = _method_name(arguments)
    options = _method_options(arguments, method)
    if arguments.by or arguments.causal:
        groups.check_options(arguments, options)
    columns = read_columns(arguments.file, arguments, takes_text=method == "additive")
    table = columns.frame
    x, y = table.iloc[:, :-1], table.iloc[:, -1]
    no_x = x.isna().any(axis=1)
    left_out = {"no x": int(no_x.sum()), "no y": int((y.isna() & ~no_x).sum())}
    if columns.idle is not None:
        left_out["zero volume"] = int((columns.idle & y.notna() & ~no_x).sum())
        y = y.mask(columns.idle)
    if arguments.by:
        left_out["no group"] = int((columns.keys.isna().any(axis=1) & y.notna() & ~no_x).sum())
    note(columns.describe(left_out))
    _check_predictors(arguments, method, x.shape[1])
    model = _estimator(method, options, x)
    if arguments.by or arguments.causal:
        table, results = _by_groups(model, columns, y, level, arguments)
        output.write_results(table, pd.DataFrame(results, table.index), destination)
        return
    model.fit(x, y)
    if arguments.grid is not None:
        table = x = _grid(x, arguments.grid)
    results = _results(model, x, level, kind, arguments.derivative)
    _report(model, method)
    if arguments.plot:
        _draw(model, arguments.plot, level, kind, arguments.derivative and x.shape[1] == 1)
    output.write_results(table, pd.DataFrame(results, table.index), destination)
