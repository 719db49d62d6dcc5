"""Dates and durations, in whatever type a column holds them."""

import datetime
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from planish._options import refusal
from planish._types import Array
lazy from planish.dates.spellings import are_dates, to_dates

DAYS_IN_YEAR = 365.2425
DURATION_TYPES = (datetime.timedelta, np.timedelta64)

_DATE_TYPES = (datetime.date, np.datetime64)
_CELLS_THAT_DECIDE = 20


class Times(NamedTuple):
    """A column of dates or of durations, with NaT for what is missing."""

    values: Array
    zoned: bool = False  # The dates have a time zone, and `values` are in UTC.


def from_index(index: pd.Index[Any]) -> Times:
    """Unwrap one of the indexes that `as_index` gives. A period counts as its start."""
    if isinstance(index, pd.PeriodIndex):
        return Times(index.to_timestamp().to_numpy())
    if isinstance(index, pd.DatetimeIndex) and index.tz is not None:
        return Times(index.tz_convert(None).to_numpy(), zoned=True)
    return Times(index.to_numpy())


def as_index(name: str, column: Any, whole_numbers: bool = False) -> pd.Index[Any] | None:
    """Give a column as a DatetimeIndex, PeriodIndex or TimedeltaIndex, or None if it is neither.

    ``column`` is a NumPy or pandas vector. Text counts if it is spelled like dates. So do
    ``whole_numbers`` such as 20240131, which suits labels but not the values of a predictor.
    """
    dtype = column.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex(column)
    if dtype.kind == "M":
        return pd.DatetimeIndex(column)
    if dtype.kind == "m":
        return pd.TimedeltaIndex(column)
    if dtype.kind not in ("OUiu" if whole_numbers else "OU"):
        return None
    objects = np.asarray(pd.Series(column, copy=False).astype(object))
    known = objects[~pd.isna(objects)]
    first = known[0] if known.size else None
    if isinstance(first, str) or (whole_numbers and isinstance(first, int | np.integer)):
        return _from_text(name, objects, known, str(getattr(column, "name", "")))
    for types in (_DATE_TYPES, DURATION_TYPES, pd.Period, datetime.time):
        if isinstance(first, types):
            if odd := [item for item in known if not isinstance(item, types)]:
                raise refusal(name, "all dates or all numbers", odd[0])
            return _from_objects(name, objects, known)
    return None


def _from_text(name: str, objects: Array, known: Array, heading: str) -> pd.Index[Any] | None:
    if not are_dates([str(cell).strip() for cell in known[:_CELLS_THAT_DECIDE]], heading):
        return None
    cells = pd.Series(objects, name=name, dtype=object).dropna().map(lambda cell: str(cell).strip())
    dates = to_dates(cells[cells != ""], heading, None, in_file=False)
    return pd.DatetimeIndex(dates.reindex(range(len(objects))))


def _from_objects(name: str, objects: Array, known: Array) -> pd.Index[Any]:
    objects = np.where(pd.isna(objects), np.array(None), objects)
    if isinstance(known[0], pd.Period):
        return pd.PeriodIndex(objects)
    if isinstance(known[0], datetime.time):
        return pd.to_timedelta([None if time is None else str(time) for time in objects])
    if isinstance(known[0], DURATION_TYPES):
        return pd.TimedeltaIndex(objects)
    zones = [getattr(date, "tzinfo", None) for date in known]
    if zones.count(None) not in (0, len(zones)):
        raise ValueError(
            f"{name} mixes dates with and without a time zone; give all of them one, or none"
        )
    return pd.DatetimeIndex(pd.to_datetime(objects, utc=zones.count(zones[0]) < len(zones)))


def as_duration(text: str) -> datetime.timedelta | None:
    """Read text such as ``"30D"`` or ``"12h"``. A bare number has no unit, and gives None."""
    if not text.rstrip()[-1:].isalpha():
        return None
    try:
        duration = pd.Timedelta(text)
    except ValueError:
        return None
    return None if pd.isna(duration) else duration
