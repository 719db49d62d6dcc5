"""`planish decompose`."""

import argparse

import pandas as pd

import planish
from planish.cli import output
from planish.cli.columns import read_columns
from planish.cli.streams import note


def _in_row_order(x: pd.Series[float]) -> pd.Index[int]:
    """Give the lines of a numeric x from first to last. Its steps must be even."""
    ordered = x.sort_values()
    steps = ordered.diff()[1:]
    # Decimal years are rounded, and months differ in length.
    if not steps.between(0.8 * steps.median(), 1.2 * steps.median()).all() or not steps.all():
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
    table, y = columns.frame, columns.frame.iloc[:, -1]
    left_out = {"no y": int(y.isna().sum())}
    if columns.idle is not None:
        left_out["zero volume"] = int((columns.idle & y.notna()).sum())
        y = y.mask(columns.idle)
    lines = table.index
    if table.shape[1] > 1:
        x = table.iloc[:, 0].dropna()
        left_out["no x"] = len(table) - len(x)
        lines = x.index if x.dtype.kind in "Mm" else _in_row_order(x)
        y = y[lines].set_axis(pd.Index(x[lines]))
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
