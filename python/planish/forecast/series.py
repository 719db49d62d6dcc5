"""Brings a user's series into time order."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planish import _input
from planish._types import Data, Floats
from planish.reading.dates import looks_like_date, to_dates


class History(NamedTuple):
    """Values oldest first and without gaps, with their dates, or else their labels."""

    values: Floats
    dates: "pd.Index[Any]"


def _as_dates(index: "pd.Index[Any]") -> "pd.Index[Any] | None":
    """Give an index as dates, if it is dates in any form."""
    if isinstance(index, pd.MultiIndex):
        levels = (_as_dates(index.get_level_values(i)) for i in range(index.nlevels))
        return next((level for level in levels if level is not None), None)
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(index.to_numpy())
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex):
        return index
    known = index.dropna()
    if known.inferred_type in ("date", "datetime"):
        return pd.DatetimeIndex(index)
    if known.inferred_type not in ("string", "integer") or known.empty:
        return None
    if not all(looks_like_date(str(label)) for label in known[:20]):
        return None
    cells = pd.Series(index, name="the dates").dropna().astype(str)
    dates = to_dates(cells, None, unit="position", remedy="convert it to dates")
    return pd.DatetimeIndex(dates.reindex(range(len(index))))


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
    dated = [name for name in table if _as_dates(pd.Index(table[name])) is not None]
    return dict((table.set_index(dated[0]) if len(dated) == 1 else table).items())
