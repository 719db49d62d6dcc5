"""Turns what users pass as data into float arrays, once for all estimators."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from planish import _containers, _options
from planish._containers import EXACT_INTEGERS, Column
from planish._options import refusal
from planish._types import Array, Data, Floats
from planish.dates.columns import DAYS_IN_YEAR, DURATION_TYPES, as_duration

_FLOAT = np.dtype(np.float64)
_DAY = np.timedelta64(1, "D")


class Axis(NamedTuple):
    """How one predictor becomes a float: its kind, and the origin that is taken off first.

    Nanosecond dates and large integers have more digits than a float, but their differences
    from a nearby origin do not.
    """

    kind: str = "numbers"
    origin: Any = 0
    zoned: bool | None = None  # Whether dates have a time zone; None where that is not known

    @property
    def offset(self) -> float:
        """The origin as a number: for dates, days since 1970."""
        if self.kind == "dates":
            return float(_days_since(np.array([self.origin]), np.datetime64(0, "D"))[0])
        return float(self.origin)


NUMBERS = Axis()


class Converted(NamedTuple):
    """Points that are floats on a fit's axes already, one a row."""

    points: Floats


def _natural_axis(known: Array, zoned: bool) -> Axis:
    kind = known.dtype.kind
    if kind == "M":
        return Axis("dates", known.min() if known.size else np.datetime64(0, "D"), zoned)
    if kind == "m":
        return Axis("durations")
    if kind in "iu" and known.size:
        low, high = int(known.min()), int(known.max())
        if low > EXACT_INTEGERS or high < -EXACT_INTEGERS:
            return Axis("numbers", low)
    return NUMBERS


def _days_since(dates: Array, origin: np.datetime64) -> Floats:
    # Whole days and their remainders are apart, since nanoseconds span only 584 years.
    day, origin_day = dates.astype("M8[D]"), origin.astype("M8[D]")
    days: Floats = (day - origin_day) / _DAY + ((dates - day) - (origin - origin_day)) / _DAY
    return days


def _to_floats(values: Array, axis: Axis) -> Floats:
    if axis.kind == "dates":
        return _days_since(values, axis.origin)
    if axis.kind == "durations":
        days: Floats = values / _DAY
        return days
    if axis.origin == 0:
        aligned: Floats = np.require(values, np.float64, "A")
        return aligned
    if values.dtype.kind not in "iu":
        rounded = float(axis.origin)
        near: Floats = (values.astype(np.float64) - rounded) + float(int(rounded) - axis.origin)
        return near
    # In two halves, which cannot overflow.
    high, low = np.divmod(values.astype(f"{values.dtype.kind}8"), 2**32)
    origin_high, origin_low = divmod(axis.origin, 2**32)
    exact: Floats = (high - float(origin_high)) * 2.0**32 + (low - float(origin_low))
    return exact


def _check_like_the_fit(name: str, found: Axis, fitted: Axis) -> None:
    if found.kind != fitted.kind:
        raise ValueError(f"{name} must hold {fitted.kind}; got {found.kind}")
    if fitted.zoned is not None and found.zoned != fitted.zoned:
        ours, theirs = ("with", "without") if found.zoned else ("without", "with")
        remedy = "None" if found.zoned else "zone"
        raise ValueError(
            f"{name} has dates {ours} a time zone, and the fit had dates {theirs} one, so they "
            f"could be hours apart; convert them with pandas' tz_localize({remedy})"
        )


def _on_axis(name: str, column: Column, axis: Axis | None) -> tuple[Floats, Axis]:
    values, missing = column.values, column.missing
    known = values if missing is None else values[~missing]
    if values.dtype.kind in "Mm":
        if np.datetime_data(values.dtype)[0] in ("Y", "M", "W"):
            values = values.astype(f"{values.dtype.kind}8[D]")
        known = known[~np.isnat(known)].astype(values.dtype, copy=False)
    found = _natural_axis(known, column.zoned)
    axis = axis or found
    if not known.size or (found.kind != axis.kind and (known != known).all()):
        return np.full(values.shape, np.nan), axis  # Missing values of any type suit any axis.
    _check_like_the_fit(name, found, axis)
    floats = _to_floats(values, axis)
    return (floats if missing is None else np.where(missing, np.nan, floats)), axis


def _is_plain(data: Data) -> bool:
    is_floats = type(data) is np.ndarray and data.dtype == _FLOAT
    return is_floats and data.flags.aligned and 1 <= data.ndim <= 2


def named_columns(name: str, data: Data) -> tuple[int, list[tuple[str, Data]]]:
    """Give the number of rows, and each column with what a message calls it."""
    if _containers.is_table(data):
        names = (f"column {label!r} of {name}" for label in _containers.table_labels(data))
        return data.shape[0], list(zip(names, _containers.table_columns(data), strict=True))
    if _containers.is_vector(data):
        return len(data), [(name, data)]
    values = _containers.as_array(name, data)
    if values.ndim > 2:
        raise refusal(name, "of shape (n,) or (n, p)", values.shape)
    if values.ndim == 1:
        return len(values), [(name, values)]
    return len(values), [(f"column {i} of {name}", part) for i, part in enumerate(values.T)]


def one_predictor(name: str, data: Data, axis: Axis | None) -> tuple[Floats, Axis]:
    """Give one column as floats, and its axis, which is that of a fit if given."""
    return _on_axis(name, _containers.column(name, data), axis)


def predictors(
    name: str, data: Data, axes: Sequence[Axis] | None = None
) -> tuple[Floats, tuple[Axis, ...]]:
    """Give an ``(n, p)`` float array and each column's axis, which are those of a fit if given."""
    if _is_plain(data):
        matrix = data[:, None] if data.ndim == 1 else data
        plain = (NUMBERS,) * matrix.shape[1]
        if axes is None or axes == plain:
            return np.asfortranarray(matrix), plain
    rows, columns = named_columns(name, data)
    if axes is not None and len(columns) != len(axes):
        raise WidthError(len(columns))
    matrix = np.empty((rows, len(columns)), order="F")
    found = []
    for i, (called, part) in enumerate(columns):
        matrix[:, i], axis = one_predictor(called, part, None if axes is None else axes[i])
        found.append(axis)
    return matrix, tuple(found)


def queries(name: str, data: Data, axes: Sequence[Axis]) -> Floats:
    """Give points on a fit's axes. One number or date is one point."""
    if isinstance(data, Converted):
        return predictors(name, data.points, (NUMBERS,) * len(axes))[0]
    return predictors(name, as_points(data), axes)[0]


def as_points(data: Data) -> Data:
    """Put one number or date into a list."""
    if isinstance(data, np.ndarray):
        data = data if data.ndim else data[None]
    elif hasattr(data, "as_py"):  # One item of an Arrow array
        data = [data.as_py()]
    elif isinstance(data, str | np.generic) or not (
        hasattr(data, "__len__") or hasattr(data, "__array__") or data is None
    ):
        data = [data]
    return data


class WidthError(ValueError):
    """The number of columns differs from the fit's."""

    def __init__(self, columns: int) -> None:
        super().__init__(f"expected as many columns as in the fit; got {columns}")
        self.columns = columns


def numbers(name: str, data: Data) -> Floats:
    """Give a float array of one or two dimensions, with NaN for what is missing."""
    if _is_plain(data):
        return data  # type: ignore[no-any-return]
    if _containers.is_vector(data):
        return _on_axis(name, _containers.column(name, data), NUMBERS)[0]
    values = _containers.as_array(name, data)
    if values.ndim > 2:
        raise refusal(name, "of one or two dimensions", values.shape)
    flat = _containers.column(name, values.ravel())
    return _on_axis(name, flat, NUMBERS)[0].reshape(values.shape)


def vector(name: str, data: Data) -> Floats:
    """Give a float array with one value a row."""
    values = numbers(name, data)
    if values.ndim == 1:
        return np.ascontiguousarray(values)
    if values.shape[1] != 1:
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


def distance(name: str, value: object, axes: Sequence[Axis]) -> float:
    """Accept a length along x: a number, or on dates a duration such as ``"30D"``, in days."""
    duration = as_duration(value) if isinstance(value, str) else value
    if isinstance(value, str) and duration is None:
        raise refusal(name, "a number, a duration such as '30D', candidates or 'auto'", value)
    if not isinstance(duration, DURATION_TYPES):
        return _options.number(name, value)
    if len(axes) > 1 or axes[0].kind == "numbers":
        raise refusal(name, "a number unless X is one column of dates", value)
    return float(predictors(name, [duration])[0][0, 0])


def period(value: object, axis: Axis) -> float:
    """Accept a number, or on dates a duration or ``"year"``, in days."""
    if isinstance(value, str) and value == "year":
        if axis.kind == "numbers":
            raise refusal("period", "a number unless the column holds dates", value)
        return DAYS_IN_YEAR
    try:
        return distance("period", value, [axis])
    except ValueError:
        raise refusal(
            "period", "a number, or on dates a duration such as '7D' or 'year'", value
        ) from None
