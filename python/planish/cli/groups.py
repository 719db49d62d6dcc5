"""`planish smooth` with --by or --causal."""

import argparse
from typing import Any

import numpy as np
import pandas as pd

import planish
from planish import _input
from planish._types import Floats
from planish.cli import grids, output
from planish.cli.columns import Columns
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


def _at_rows(
    estimator: Any, x: pd.DataFrame, y: pd.Series[Any], keys: pd.DataFrame, **options: Any
) -> dict[str, Floats]:
    found = planish.smooth(x, y, estimator, by=keys if keys.shape[1] else None, **options)
    parts = {"fitted": found} if options["level"] is None else found._asdict()
    return {name: part.to_numpy() for name, part in parts.items()}


def _rows_by_group(keys: pd.DataFrame) -> dict[Any, Any]:
    return (
        dict(keys.groupby(list(keys.columns)).indices)
        if keys.shape[1]
        else {"": np.arange(len(keys))}
    )


def _grids(x: pd.DataFrame, keys: pd.DataFrame, count: int) -> pd.DataFrame:
    """Give points over each group's own range of x in turn, after the keys of their group."""
    is_placed = x.notna().all(axis=1) & keys.notna().all(axis=1)
    if not is_placed.any():
        raise ValueError("no row has both an x and a group")
    x, keys = x[is_placed], keys[is_placed]
    groups = (
        keys.groupby(list(keys)).ngroup().to_numpy() if keys.shape[1] else np.zeros(len(x), int)
    )
    first_rows = np.unique(groups, return_index=True)[1]
    grids.check_size(count, x.shape[1], len(first_rows))
    points, owners = grids.for_groups(x, groups, count)
    return pd.concat([keys.iloc[first_rows[owners]].reset_index(drop=True), points], axis=1)


def _draw(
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


def smooth(
    estimator: Any,
    columns: Columns,
    y: pd.Series[Any],
    level: float | None,
    arguments: argparse.Namespace,
) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """Give the rows to write and the results at each, and draw any plot."""
    x, keys = columns.frame.iloc[:, :-1], columns.keys
    options = {"level": level, "causal": arguments.causal}
    if arguments.grid is None:
        table = pd.concat([keys, columns.frame], axis=1)
        at_rows = results = _at_rows(estimator, x, y, keys, **options)
    else:
        # The points join their groups as rows without a y, so one call fits all the groups.
        table = _grids(x, keys, arguments.grid)
        both = pd.concat([pd.concat([keys, x, y], axis=1), table], ignore_index=True)
        found = _at_rows(estimator, both[x.columns], both[y.name], both[keys.columns], **options)
        at_rows = {name: values[: len(x)] for name, values in found.items()}
        results = {name: values[len(x) :] for name, values in found.items()}
    if arguments.plot:
        _draw(arguments.plot, x, y, keys, at_rows)
    return table, results
