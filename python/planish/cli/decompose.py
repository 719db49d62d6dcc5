"""`planish decompose`."""

import argparse

import pandas as pd

import planish
from planish.cli import output
from planish.cli.columns import read_columns
from planish.cli.streams import note
from planish.series.spacing import rises_evenly


def _in_row_order(x: pd.Series[float]) -> pd.Index[int]:
    """Give the lines of a numeric x from first to last. Its steps must be even."""
    ordered = x.sort_values()
    if not rises_evenly(ordered.to_numpy(float)):
        raise ValueError(
            f"{x.name} must rise in even steps; give dates, or an empty value for each gap"
        )
    return ordered.index


def run(arguments: argparse.Namespace) -> None:
    """Split one column of a table into trend, seasons and remainder."""
    destination = output.checked_destination(arguments)
    if len(arguments.x or ()) > 1:
        raise ValueError("--x must be one column, of the dates")
    columns = read_columns(arguments.file, arguments, as_series=True)
    table, (y, left_out) = columns.frame, columns.usable_y()
    x = table.iloc[:, 0].dropna() if table.shape[1] > 1 else None
    if x is not None and x.dtype.kind in "Mm":
        lines, labels = x.index, pd.Index(x)
    else:
        lines = table.index if x is None else _in_row_order(x)
        labels = pd.RangeIndex(len(lines)) if x is None else pd.Index(x[lines], float)
    y = y[lines].set_axis(labels)
    note(columns.describe(left_out))
    windows = {name: getattr(arguments, name) for name in ("seasonal", "trend", "low_pass")}
    parts = planish.stl(
        y, arguments.period, **windows, robust=arguments.robust, n_jobs=arguments.jobs
    )
    note(f"period in rows: {', '.join(map(str, parts.seasonals))}")
    if arguments.plot:
        with output.drawing(arguments.plot, 2 + len(parts.seasonals), height=2) as axes:
            parts.plot(ax=axes)
    each = {f"seasonal_{period}": part for period, part in parts.seasonals.items()}
    results = {
        "trend": parts.trend,
        "seasonal": parts.seasonal,
        **(each if len(each) > 1 else {}),
        "remainder": parts.remainder,
    }
    found = pd.DataFrame({name: part.to_numpy() for name, part in results.items()}, lines)
    output.write_results(table, found.reindex(table.index), destination)
