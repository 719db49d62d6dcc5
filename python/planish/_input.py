"""Turns what users pass as data into float arrays, once for all estimators."""

import datetime
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from planish._options import refusal
from planish._types import Data, Floats

_DAY = np.timedelta64(1, "D")
_EXACT_INTEGERS = 2**53
_TIME_TYPES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


class Axis(NamedTuple):
    """How one predictor becomes a float: its kind, and the origin that is taken off first.

    Nanosecond dates and large integers have more digits than a float, but their differences
    from a nearby origin do not.
    """

    kind: str = "numbers"
    origin: Any = 0

    @property
    def offset(self) -> float:
        """The origin as a number: for dates, days since 1970."""
        if self.kind == "dates":
            return float(_days_since(np.array([self.origin]), np.datetime64(0, "D"))[0])
        return float(self.origin)


NUMBERS = Axis()


def _from_objects(name: str, values: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Type an array of Python objects, with None and pandas' NA as missing."""
    import pandas as pd

    present = ~pd.isna(values)
    known = values[present]
    first = known[0] if known.size else 0.0
    if text := next((item for item in known if isinstance(item, str | bytes)), None):
        raise refusal(name, "numbers or dates, not text", text)
    if isinstance(first, pd.Period):
        return pd.PeriodIndex(values).to_timestamp().to_numpy()
    if isinstance(first, _TIME_TYPES):
        if odd := [item for item in known if not isinstance(item, _TIME_TYPES)]:
            raise refusal(name, "all dates or all numbers", odd[0])
        if isinstance(first, datetime.time):
            return pd.to_timedelta(np.where(present, values.astype(str), "NaT")).to_numpy()
        if isinstance(first, datetime.timedelta | np.timedelta64):
            return pd.to_timedelta(values).to_numpy()
        return pd.to_datetime(values, utc=True).tz_localize(None).to_numpy()
    if present.all() and all(isinstance(item, int) and abs(item) < 2**63 for item in known):
        return values.astype(np.int64)
    numbers = np.full(values.shape, np.nan)
    try:
        numbers[present] = known
    except (TypeError, ValueError, OverflowError) as error:
        raise _NotNumericError(f"{name} must hold numbers or dates: {error}") from None
    return numbers


class _NotNumericError(ValueError, TypeError):
    """Bad input is a ValueError here, and scikit-learn expects a TypeError for this one."""


def _typed(name: str, data: Data) -> tuple[np.ndarray[Any, Any], np.ndarray[Any, Any] | None]:
    """Give an array of numbers, dates or durations, and where it is masked."""
    dtype = getattr(data, "dtype", None)
    if hasattr(data, "toarray"):
        raise _NotNumericError(f"{name} must be dense; got a sparse matrix: pass {name}.toarray()")
    if hasattr(dtype, "tz"):
        return np.asarray(data, dtype=f"M8[{dtype.unit}]"), None  # type: ignore[union-attr]
    mask = np.ma.getmaskarray(data) if hasattr(data, "_sharedmask") else None
    try:
        values = np.asarray(data)
    except ValueError:
        raise refusal(name, "rectangular, with the same length in every row", data) from None
    if values.ndim == 0:
        raise refusal(name, "a sequence or an array (a single value goes in a list)", data)
    if values.dtype.kind == "c":
        raise ValueError(f"{name} must be real; got {values.dtype}. Complex data not supported")
    if values.dtype.kind not in "biufMmO":
        raise refusal(name, "numbers or dates, not text", values.flat[0] if values.size else values)
    return values, mask


def is_table(data: Data) -> bool:
    """Tell a pandas or Polars table."""
    return hasattr(data, "columns") and hasattr(data, "shape")


def _table_columns(table: Data) -> list[Data]:
    if hasattr(table, "iloc"):
        return [table.iloc[:, i] for i in range(table.shape[1])]
    return [table[column] for column in table.columns]


def column_names(data: Data) -> list[str] | None:
    """Give a table's column names, if all are strings."""
    if not is_table(data):
        return None
    names = list(data.columns)
    return names if names and all(isinstance(name, str) for name in names) else None


def _natural_axis(values: np.ndarray[Any, Any]) -> Axis:
    kind = values.dtype.kind
    if kind == "M":
        known = values[~np.isnat(values)]
        return Axis("dates", known.min() if known.size else np.datetime64(0, "D"))
    if kind == "m":
        return Axis("durations")
    if kind in "iu" and values.size:
        low, high = int(values.min()), int(values.max())
        if low > _EXACT_INTEGERS or high < -_EXACT_INTEGERS:
            return Axis("numbers", low)
    return NUMBERS


def _days_since(dates: np.ndarray[Any, Any], origin: np.datetime64) -> Floats:
    # Whole days and their remainders are apart, since nanoseconds span only 584 years.
    day, origin_day = dates.astype("M8[D]"), origin.astype("M8[D]")
    days: Floats = (day - origin_day) / _DAY + ((dates - day) - (origin - origin_day)) / _DAY
    return days


def _to_floats(values: np.ndarray[Any, Any], axis: Axis) -> Floats:
    if axis.kind == "dates":
        return _days_since(values, axis.origin)
    if axis.kind == "durations":
        days: Floats = values / _DAY
        return days
    if axis.origin == 0:
        return np.require(values, np.float64, "A")
    if values.dtype.kind not in "iu":
        rounded = float(axis.origin)
        return (values.astype(np.float64) - rounded) + float(int(rounded) - axis.origin)
    # In two halves, which cannot overflow.
    high, low = np.divmod(values.astype(f"{values.dtype.kind}8"), 2**32)
    origin_high, origin_low = divmod(axis.origin, 2**32)
    exact: Floats = (high - float(origin_high)) * 2.0**32 + (low - float(origin_low))
    return exact


def _column(name: str, data: Data, axis: Axis | None) -> tuple[Floats, Axis]:
    values, mask = _typed(name, data)
    if values.dtype.kind == "O":
        present = values if mask is None else np.where(mask, np.array(None), values)
        values = _from_objects(name, present)
    if values.dtype.kind in "Mm" and np.datetime_data(values.dtype)[0] in ("Y", "M", "W"):
        values = values.astype(f"{values.dtype.kind}8[D]")
    found = _natural_axis(values if mask is None else values[~mask])
    if axis is None:
        axis = found
    elif found.kind != axis.kind and values.size:
        raise ValueError(f"{name} must hold {axis.kind}; got {found.kind}")
    floats = _to_floats(values, axis) if values.size else np.empty(values.shape)
    return (floats if mask is None else np.where(mask, np.nan, floats)), axis


def _is_plain(data: Data) -> bool:
    return type(data) is np.ndarray and data.dtype == np.float64 and data.flags.aligned


def predictors(
    name: str, data: Data, axes: Sequence[Axis] | None = None
) -> tuple[Floats, tuple[Axis, ...]]:
    """Give an ``(n, p)`` float array and each column's axis, which are those of a fit if given."""
    if _is_plain(data) and 1 <= data.ndim <= 2:
        matrix = data[:, None] if data.ndim == 1 else data
        plain = (NUMBERS,) * matrix.shape[1]
        if axes is None or axes == plain:
            return np.asfortranarray(matrix), plain
    if is_table(data):
        rows, columns = data.shape[0], _table_columns(data)
    else:
        values, mask = _typed(name, data)
        if values.ndim > 2:
            raise refusal(name, "of shape (n,) or (n, p)", values.shape)
        whole = values if mask is None else data
        rows, columns = len(values), [whole] if values.ndim == 1 else list(whole.T)
    if axes is not None and len(columns) != len(axes):
        raise WidthError(len(columns))
    matrix = np.empty((rows, len(columns)), order="F")
    found = []
    for i, column in enumerate(columns):
        matrix[:, i], axis = _column(name, column, None if axes is None else axes[i])
        found.append(axis)
    return matrix, tuple(found)


class WidthError(ValueError):
    """The number of columns differs from the fit's."""

    def __init__(self, columns: int) -> None:
        super().__init__(f"expected as many columns as in the fit; got {columns}")
        self.columns = columns


def numbers(name: str, data: Data) -> Floats:
    """Give a float array of one or two dimensions, with NaN for what is missing."""
    if _is_plain(data) and 1 <= data.ndim <= 2:
        return data  # type: ignore[no-any-return]
    values, mask = _typed(name, data)
    if values.ndim > 2:
        raise refusal(name, "of one or two dimensions", values.shape)
    flat = values.ravel() if mask is None else np.ma.masked_array(values, mask).ravel()
    return _column(name, flat, NUMBERS)[0].reshape(values.shape)


def vector(name: str, data: Data) -> Floats:
    """Give a float array with one value a row."""
    values = numbers(name, data)
    if values.ndim == 2 and values.shape[1] != 1:
        raise refusal(name, "one value a row, of shape (n,)", values.shape)
    return np.ascontiguousarray(values.reshape(-1))


def weights(name: str, data: Data, rows: int) -> Floats | None:
    """Give optional weights, one a row."""
    if data is None:
        return None
    values = vector(name, data)
    if len(values) != rows:
        raise refusal(name, f"of the same length as the data, {rows}", len(values))
    return values
