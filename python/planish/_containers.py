"""Takes lists, arrays, and pandas, Polars and Arrow objects apart into typed NumPy columns."""

import sys
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from planish._options import refusal
from planish._types import Array, Data
from planish.dates import columns as dates

EXACT_INTEGERS = 2**53


class Column(NamedTuple):
    """An array of numbers, dates or durations."""

    values: Array
    missing: Array | None = None  # For types that have no NaN, such as integers
    zoned: bool = False  # The dates have a time zone, and `values` are in UTC.


class _NotNumericError(ValueError, TypeError):
    """Bad input is a ValueError here, and scikit-learn expects a TypeError for this one."""


def library(data: Data) -> str:
    """Name the package that an object comes from."""
    return type(data).__module__.partition(".")[0]


def is_table(data: Data) -> bool:
    """Tell a pandas, Polars or Arrow table."""
    return type(data) is not np.ndarray and hasattr(data, "columns") and hasattr(data, "shape")


def table_labels(table: Data) -> list[Any]:
    """Give the labels of a table's columns."""
    return list(table.column_names if library(table) == "pyarrow" else table.columns)


def table_columns(table: Data) -> list[Data]:
    """Give a table's columns, each in its own library's type."""
    if hasattr(table, "iloc"):
        return [table.iloc[:, i] for i in range(table.shape[1])]
    return [table[label] for label in table_labels(table)]


def column_names(data: Data) -> list[str] | None:
    """Give a table's column names, if all are strings."""
    if not is_table(data):
        return None
    names = table_labels(data)
    return names if names and all(isinstance(name, str) for name in names) else None


def as_array(name: str, data: Data) -> Array:
    """Give a NumPy array, which may be masked, of at least one dimension."""
    if hasattr(data, "toarray"):
        raise _NotNumericError(f"{name} must be dense; got a sparse matrix: pass {name}.toarray()")
    try:
        values: Array = data if isinstance(data, np.ndarray) else np.asarray(data)
    except ValueError:
        raise refusal(name, "rectangular, with the same length in every row", data) from None
    if values.ndim == 0:
        raise refusal(name, "a sequence or an array (a single value goes in a list)", data)
    # In a list, one NaN makes floats of large integers, and one text makes text of numbers.
    kind = values.dtype.kind
    if isinstance(data, list | tuple) and (
        kind == "U" or (kind == "f" and (abs(values) > EXACT_INTEGERS).any())
    ):
        return np.array(data, dtype=object)
    return values if hasattr(values, "_sharedmask") else np.asarray(values)


def is_vector(data: Data) -> bool:
    """Tell one column of pandas, Polars or Arrow, whose type NumPy may not have."""
    is_theirs = library(data) in ("pandas", "polars", "pyarrow")
    return (
        is_theirs and hasattr(data, "to_numpy") and hasattr(data, "__len__") and not is_table(data)
    )


def to_pandas(vector: Data) -> Data:
    """Give a Polars or Arrow column as a pandas array with its digits, its nulls and its zone."""
    if library(vector) == "pyarrow":
        return pd.arrays.ArrowExtensionArray(vector)
    if library(vector) != "polars":
        return vector
    # Polars' own conversion needs pyarrow.
    if vector.dtype.is_integer() and vector.null_count():
        return pd.arrays.IntegerArray(vector.fill_null(0).to_numpy(), vector.is_null().to_numpy())
    if zone := getattr(vector.dtype, "time_zone", None):
        return pd.DatetimeIndex(vector.to_numpy(), tz="UTC").tz_convert(zone)
    return vector.to_numpy()


def column(name: str, data: Data) -> Column:
    """Type one column. What is neither a number nor a date is refused."""
    if is_vector(data):
        if not isinstance(getattr(data, "dtype", None), np.dtype):
            data = to_pandas(data)
        if not isinstance(data.dtype, np.dtype):
            return _from_extension(name, data)
    values = as_array(name, data)
    missing = np.ma.getmaskarray(values) if hasattr(values, "_sharedmask") else None
    values = np.asarray(values)
    if values.dtype.kind == "c":
        raise ValueError(f"{name} must be real; got {values.dtype}. Complex data not supported")
    if values.dtype.kind in "biufMm":
        return Column(values, missing)
    objects = values.astype(object)
    if missing is not None:
        objects[missing] = None
    return _from_objects(name, objects, getattr(data, "name", None))


def _from_extension(name: str, data: Data) -> Column:
    """Type a pandas column that is nullable, categorical, zoned or backed by Arrow."""
    series = pd.Series(data, copy=False)
    if hasattr(series.dtype, "numpy_dtype") and series.dtype.kind in "biuf":
        filled = series.to_numpy(series.dtype.numpy_dtype, na_value=series.dtype.numpy_dtype.type())
        return Column(filled, series.isna().to_numpy())
    if (index := dates.as_index(name, series)) is not None:
        values, zoned = dates.from_index(index)
        return Column(values, None, zoned)
    return _from_objects(name, series.astype(object).to_numpy(), series.name)


def _is_integer(item: object) -> bool:
    """Tell what 64 bits hold exactly. Databases give their long integers as decimals."""
    if isinstance(item, Decimal):
        return item.is_finite() and abs(item) < 2**63 and item == int(item)
    return isinstance(item, int | np.integer) and abs(int(item)) < 2**63


def _from_objects(name: str, objects: Array, heading: object) -> Column:
    """Type an array of Python objects, with None and pandas' NA as missing."""
    if (index := dates.as_index(name, pd.Series(objects, dtype=object, name=heading))) is not None:
        values, zoned = dates.from_index(index)
        return Column(values, None, zoned)
    missing = pd.isna(objects)
    known = objects[~missing]
    if texts := [item for item in known if isinstance(item, str | bytes)]:
        raise ValueError(
            f"{refusal(name, 'numbers or dates, not text', texts[0])}. Leave it out, convert it "
            "with pandas.to_numeric or pandas.to_datetime, or code its categories with "
            "pandas.get_dummies"
        )
    numbers = np.zeros(len(objects), np.int64 if all(map(_is_integer, known)) else np.float64)
    try:
        numbers[~missing] = known
    except (TypeError, ValueError, OverflowError) as error:
        raise _NotNumericError(f"{name} must hold numbers or dates: {error}") from None
    return Column(numbers, missing)


def _row_labels(data: Data) -> Any:
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return None
    if isinstance(data, pandas.Series | pandas.DataFrame):
        return data.index
    # The dates in fit(prices.index, prices) label their own rows.
    return data if isinstance(data, pandas.Index) and data.dtype.kind not in "biuf" else None


def _is_reordering(first: Any, second: Any) -> bool:
    if len(first) != len(second) or first.equals(second):
        return False
    if first.is_monotonic_increasing and second.is_monotonic_increasing:
        return False
    codes, labels = first.append(second).factorize(use_na_sentinel=False)
    first_counts, second_counts = (
        np.bincount(c, minlength=len(labels)) for c in np.split(codes, 2)
    )
    return bool((first_counts == second_counts).all())


def check_alignment(**arguments: Data) -> None:
    """Refuse pandas objects with the same labels in different orders, since rows pair by position.

    Other labels pass, as those of ``prices[:-1]`` and ``prices[1:]`` must.
    """
    for data in arguments.values():
        if data is not None and type(data) is not np.ndarray:
            break
    else:
        return  # Plain arrays, for which a small fit would notice the check
    labelled = [(name, _row_labels(data)) for name, data in arguments.items()]
    labelled = [(name, labels) for name, labels in labelled if labels is not None]
    for name, labels in labelled[1:]:
        first, order = labelled[0]
        if _is_reordering(order, labels):
            index = first if order is arguments[first] else f"{first}.index"
            raise ValueError(
                f"{first} and {name} have the same labels in another order. To align them by "
                f"label, pass {name}.reindex({index}); to pair them by position, {name}.to_numpy()"
            )
