"""Brings a user's series into time order."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planish import _containers, _input
from planish._types import Data, Floats
from planish.dates.columns import as_index


class History(NamedTuple):
    """Values oldest first and without gaps, with their dates, or else their labels."""

    values: Floats
    dates: pd.Index[Any]


def _as_dates(index: pd.Index[Any]) -> pd.Index[Any] | None:
    """Give an index as dates, if it is dates in any form."""
    if isinstance(index, pd.MultiIndex):
        levels = (_as_dates(index.get_level_values(i)) for i in range(index.nlevels))
        return next((level for level in levels if level is not None), None)
    return as_index("the dates", index, whole_numbers=True)


def _order_of_years(labels: pd.Index[Any]) -> Any:
    """Order years, or years and months, which only their name tells from row numbers."""
    if str(labels.names[0]).casefold() not in ("year", "yyyy") or labels.is_monotonic_increasing:
        return slice(None)
    if labels.is_monotonic_decreasing:
        return slice(None, None, -1)
    # Months that are named, or have no column, can only keep their order within a year.
    levels = [labels.get_level_values(i) for i in range(labels.nlevels)]
    keys = [levels[0], *(level for level in levels[1:] if level.dtype.kind in "iuf")]
    return np.lexsort(keys[::-1])


def history(series: Data) -> History:
    """Order one series by its dates, if it has any, and close its gaps."""
    if _containers.is_table(series):
        columns = named_series(series)
        if len(columns) != 1:
            raise ValueError(f"series must be one series; got the columns {list(columns)}")
        (series,) = columns.values()
    values = _input.vector("series", series)
    labels = series.index if isinstance(series, pd.Series) else pd.RangeIndex(len(values))
    if np.isinf(values).any():
        raise ValueError(f"series must be finite; got infinity at {labels[np.isinf(values)][0]}")
    known = ~np.isnan(values)
    dates = _as_dates(labels)
    if dates is None:
        order = _order_of_years(labels[known])
        return History(values[known][order], labels[known][order])
    known &= np.asarray(dates.notna())
    values, dates = values[known], dates[known]
    if dates.has_duplicates:
        raise ValueError(
            f"series must have one value a date; got several for {dates[dates.duplicated()][0]}"
        )
    order = dates.argsort()
    return History(values[order], dates[order])


def named_series(series: Data) -> dict[Hashable, Data]:
    """Split one series, a table of them, or a mapping. A table's column of dates is its index."""
    if isinstance(series, Mapping):
        return dict(series)
    if not _containers.is_table(series):
        if not _containers.is_vector(series) and np.ndim(series) == 2:
            return dict(enumerate(np.asanyarray(series).T))
        name = getattr(series, "name", None)
        return {"series" if name in (None, "") else name: series}
    labels = _containers.table_labels(series)
    if len(set(labels)) < len(labels):
        raise ValueError(f"series must have distinct names; got {labels}")
    if not isinstance(series, pd.DataFrame):
        columns = map(_containers.to_pandas, _containers.table_columns(series))
        series = pd.DataFrame(dict(zip(labels, columns, strict=True)))
    dated = [name for name in series if _as_dates(pd.Index(series[name])) is not None]
    if len(dated) > 1 and _as_dates(series.index) is None:
        raise ValueError(
            f"series must have one column of dates, which orders it; got {dated}. Drop the others"
        )
    return dict((series.set_index(dated[0]) if len(dated) == 1 else series).items())
