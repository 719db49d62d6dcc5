"""`planish smooth` with --by or --causal."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import planish
from planish import _input
from planish._types import Floats
from planish.cli import output
lazy from planish.plot import _canvas

_MOST_PANELS = 24
_PANELS_ACROSS = 3


def check_options(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    """Refuse what only one whole fit can give, and a causal fit that would look ahead."""
    flag = "--causal" if arguments.causal else "--by"
    if arguments.derivative:
        raise ValueError(f"--derivative does not go with {flag}")
    if arguments.interval_kind not in (None, "confidence"):
        raise ValueError(f"--interval-kind must be confidence with {flag}")
    if not arguments.causal:
        return
    if arguments.interval or arguments.interval_kind:
        raise ValueError("--interval does not go with --causal, since a band uses later rows")
    if not any(options.get(name, "auto") != "auto" for name in ("neighbors", "bandwidth", "lam")):
        raise ValueError(
            "--causal needs --neighbors, or a --method with --bandwidth or --lam, since a span "
            "or a search would look ahead"
        )


def _columns(found: Any, level: float | None) -> dict[str, Any]:
    return {"fitted": found} if level is None else dict(found._asdict())


def at_rows(
    estimator: Any, x: pd.DataFrame, y: pd.Series[Any], keys: pd.DataFrame, **options: Any
) -> dict[str, Floats]:
    """Give the results for each row."""
    found = planish.smooth(x, y, estimator, by=keys if keys.shape[1] else None, **options)
    return {name: part.to_numpy() for name, part in _columns(found, options["level"]).items()}


def _rows_by_group(keys: pd.DataFrame) -> dict[Any, Any]:
    return (
        dict(keys.groupby(list(keys.columns)).indices)
        if keys.shape[1]
        else {"": np.arange(len(keys))}
    )


def on_grids(
    estimator: Any,
    x: pd.DataFrame,
    y: pd.Series[Any],
    keys: pd.DataFrame,
    grid_of: Callable[[pd.DataFrame], pd.DataFrame],
    **options: Any,
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """Give points over each group's own range of x in turn, and the results there."""
    tables, results = [], []
    for rows in _rows_by_group(keys.where(x.notna().all(axis=1), axis=0)).values():
        grid, by = grid_of(x.iloc[rows]), keys.iloc[rows] if keys.shape[1] else None
        found = planish.smooth(x.iloc[rows], y.iloc[rows], estimator, by=by, at=grid, **options)
        tables.append(keys.iloc[rows[:1]].merge(grid, how="cross"))
        results.append(_columns(found, options["level"]))
    if not tables:
        raise ValueError("no row has both an x and a group")
    columns = {
        name: np.concatenate([part[name].to_numpy().ravel() for part in results])
        for name in results[0]
    }
    return pd.concat(tables, ignore_index=True), columns


def draw(
    name: str, x: pd.DataFrame, y: pd.Series[Any], keys: pd.DataFrame, results: dict[str, Floats]
) -> None:
    """Draw a panel a group."""
    groups = _rows_by_group(keys)
    if x.shape[1] != 1 or not 0 < len(groups) <= _MOST_PANELS:
        raise ValueError(
            f"--plot needs one column in --x and at most {_MOST_PANELS} groups; got "
            f"{x.shape[1]} and {len(groups)}"
        )
    values, (axis,) = _input.predictors("x", x)
    observed, across = _input.vector("y", y), min(len(groups), _PANELS_ACROSS)
    with output.drawing(
        name, -(-len(groups) // across), across, height=4 if len(groups) == 1 else 2.2
    ) as axes:
        panels = np.ravel(axes)
        for ax, (group, unsorted) in zip(panels, groups.items(), strict=False):
            rows = unsorted[values[unsorted, 0].argsort()]
            place = _canvas.positions(_canvas.axes_or_new(ax), axis, values[rows, 0])
            _canvas.scatter(ax, place, observed[rows])
            ax.plot(place, results["fitted"][rows], color=_canvas.CURVE, lw=1.8)
            if "lower" in results:
                ends = results["lower"][rows], results["upper"][rows]
                ax.fill_between(place, *ends, color=_canvas.CURVE, alpha=0.2, lw=0)
            title = ", ".join(map(str, group if isinstance(group, tuple) else [group]))
            _canvas.label(ax, str(x.columns[0]), str(y.name), title)
        for ax in panels[len(groups) :]:
            ax.remove()
