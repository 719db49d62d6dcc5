"""The points of `planish smooth --grid`."""

from typing import Any

import numpy as np
import pandas as pd

from planish._types import Array
from planish.cli.columns import is_text

_MOST_POINTS = 10_000_000
_HOUR = np.timedelta64(1, "h")


def check_size(count: int, columns: int, groups: int = 1) -> None:
    """Refuse grids of ``count`` steps along each column that are too small or too large."""
    if not 2 <= count <= (_MOST_POINTS / groups) ** (1 / columns):
        raise ValueError(
            f"--grid must be at least 2, and give at most {_MOST_POINTS:,} points; got {count} for "
            f"each of {columns} column(s) in --x" + f", in {groups:,} groups" * (groups > 1)
        )


def _steps(column: pd.Series[Any], groups: Array, count: int) -> Any:
    """Give each group's values along one column, indexed by the group."""
    if is_text(column):
        pairs = pd.DataFrame({"group": groups, "value": column.array}).dropna().drop_duplicates()
        return pairs.set_index("group")["value"].sort_index(kind="stable")
    low, high = (column.groupby(groups).agg(end).repeat(count) for end in ("min", "max"))
    shares = np.tile(np.linspace(0, 1, count), len(low) // count)
    if column.dtype.kind != "M":
        return low + shares * (high - low)
    width = high - low
    unit = "ns" if width.max() < _HOUR else "us"
    # Whole seconds are counted in UTC, where no hour comes twice.
    start = low.dt.tz_convert("UTC") if low.dt.tz else low
    dates = start + (width.dt.as_unit(unit) * shares).where(shares < 1, width)
    dates = dates.where(width / count <= _HOUR, dates.dt.round("s"))
    return dates.dt.tz_convert(low.dt.tz) if low.dt.tz else dates


def for_groups(x: pd.DataFrame, groups: Array, count: int) -> tuple[pd.DataFrame, Array]:
    """Give all combinations of even steps over each group's own range, and each point's group."""
    first, *others = (_steps(x[name], groups, count).rename(name) for name in x.columns)
    grid = first.to_frame()
    for steps in others:
        pairs = pd.DataFrame({"group": grid.index, "left": np.arange(len(grid))}).merge(
            pd.DataFrame({"group": steps.index, "right": np.arange(len(steps))})
        )
        grid = grid.iloc[pairs["left"]].assign(**{str(steps.name): steps.array[pairs["right"]]})
    return grid.reset_index(drop=True), grid.index.to_numpy()
