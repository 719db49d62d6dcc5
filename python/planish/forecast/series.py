"""Brings a user's series into time order."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planish import _input
from planish._types import Data, Floats


class History(NamedTuple):
    """Values oldest first and without gaps, with their dates, or else their labels."""

    values: Floats
    dates: "pd.Index[Any]"


def _as_dates(index: "pd.Index[Any]") -> "pd.Index[Any] | None":
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex):
        return index
    if index.inferred_type in ("date", "datetime"):
        return pd.DatetimeIndex(index)
    if index.inferred_type != "string":
        return None
    from planish.reading.dates import looks_like_date, to_dates

    if not all(map(looks_like_date, index[:20])):
        return None
    cells = pd.Series(index, name="the index")
    return pd.DatetimeIndex(to_dates(cells, None, unit="position", remedy="convert it to dates"))


def history(series: Data) -> History:
    """Order one series by its dates, if it has any, and close its gaps."""
    if _input.is_table(series):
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
        return History(values[known], labels[known])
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
    if not _input.is_table(series):
        if np.ndim(series) == 2:
            return dict(enumerate(np.asanyarray(series).T))
        name = getattr(series, "name", None)
        return {"series" if name in (None, "") else name: series}
    table = (
        series
        if isinstance(series, pd.DataFrame)
        else pd.DataFrame({c: series[c].to_numpy() for c in series.columns})
    )
    if table.columns.has_duplicates:
        raise ValueError(f"series must have distinct names; got {list(table.columns)}")
    dated = [name for name in table if pd.api.types.is_datetime64_any_dtype(table[name])]
    return dict((table.set_index(dated[0]) if len(dated) == 1 else table).items())
